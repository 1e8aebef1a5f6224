//! What logs and their folders are called.

use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::{EXTENSION, for_file_name};
use rustix::fs::OFlags;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::system::{self, Fd, base_name};
use crate::{Identity, Machine};

/// `<program>_<job id>_<date and time>_<unique>.iotrace`.
#[derive(Clone)]
pub struct LogName {
    program: String,
    pub(crate) job_id: Text,
    start: i64,
    unique: u64,
    /// A log of the same job may have this `unique` already, and is then added to.
    pub(crate) may_exist: bool,
}

impl LogName {
    /// For a log that only `process` writes, such as that of its launch. `start` is Unix time in nanoseconds.
    pub fn own(process: &Identity, start: i64) -> Self {
        let program = for_file_name(process.run.command.first().map_or(&[], |program| base_name(program)));
        Self { program, job_id: process.run.job_id.clone(), start, unique: process.id, may_exist: false }
    }

    /// For the one log that the job has for this user on a node.
    pub(crate) fn of_node(self, node: &Machine, may_exist: bool) -> Self {
        let seed = xxh3_64(&self.job_id) ^ u64::from(system::user());
        Self { unique: xxh3_64_with_seed(&node.host, seed), may_exist, ..self }
    }

    /// For when the name is taken. Others who can write to the folder can't foresee this one.
    pub(crate) fn unforeseeable(&self) -> Self {
        let unique = xxh3_64_with_seed(&system::now().to_le_bytes(), self.unique);
        Self { unique, may_exist: false, ..self.clone() }
    }

    pub(crate) fn file_name(&self) -> String {
        let [year, month, day, hour, minute, second] = civil(self.start);
        let (program, job) = (&self.program, for_file_name(&self.job_id));
        format!(
            "{program}_{job}_{year:04}{month:02}{day:02}T{hour:02}{minute:02}{second:02}Z{}",
            self.ending()
        )
    }

    /// What stays the same whichever process of the job names the log.
    pub(crate) fn ending(&self) -> String {
        format!("_{:016x}.{EXTENSION}", self.unique)
    }

    /// For a draft or a lock. It is fixed, so that whoever finishes the log after a kill clears the remains away.
    pub(crate) fn hidden(&self, extension: &str) -> String {
        format!(".iotrace-{:016x}.{extension}", self.unique)
    }
}

/// Expands `%Y`, `%m` and `%d` to the date in UTC, `%u` to the name of the user `uid`, and `%%` to `%`.
pub(crate) fn expand_folder(mut template: &[u8], unix_nanos: i64, uid: u32) -> Text {
    let [year, month, day, ..] = civil(unix_nanos);
    let mut folder = Vec::new();
    while let Some(&byte) = template.split_off_first() {
        match (byte, template.first()) {
            (b'%', Some(b'Y')) => folder.extend(format!("{year:04}").bytes()),
            (b'%', Some(b'm')) => folder.extend(format!("{month:02}").bytes()),
            (b'%', Some(b'd')) => folder.extend(format!("{day:02}").bytes()),
            (b'%', Some(b'u')) => folder.extend(user_name(uid).0),
            (b'%', Some(b'%')) => folder.push(b'%'),
            _ => {
                folder.push(byte);
                continue;
            }
        }
        template.split_off_first();
    }
    Text(folder)
}

/// The name in `/etc/passwd`, or else the number. Asking libc would load the site's directory service into the job.
pub fn user_name(uid: u32) -> Text {
    let users = Fd::open(c"/etc/passwd", OFlags::RDONLY).and_then(|fd| fd.read_to_end(16 << 20));
    let number = uid.to_string();
    let name = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == b':');
        fields.next().filter(|_| fields.nth(1) == Some(number.as_bytes())).map(Text::from)
    };
    users.unwrap_or_default().split(|&byte| byte == b'\n').find_map(name).unwrap_or_else(|| number.into())
}

/// Year, month, day, hour, minute and second in UTC. Local time would need libc's locks and allocator.
fn civil(unix_nanos: i64) -> [i64; 6] {
    let seconds = unix_nanos.max(0) / NANOS_PER_SECOND;
    // Up to 2100, every four years from 1970 have the same number of days.
    let cycles = (seconds / 86_400 / 1461).min(32);
    let (mut year, mut month, mut days) = (1970 + 4 * cycles, 1, seconds / 86_400 - 1461 * cycles);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
        if days < length {
            return [year, month as i64, days + 1, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60];
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_expand_to_the_date_and_user() {
        let last_second_of_a_leap_day = 1_709_251_199 * NANOS_PER_SECOND;
        assert_eq!(civil(last_second_of_a_leap_day), [2024, 2, 29, 23, 59, 59]);
        let folder = expand_folder(b"/logs/%Y/%m/%d/%u/100%%/%x%", last_second_of_a_leap_day, 0);
        assert_eq!(folder, "/logs/2024/02/29/root/100%/%x%".into());
        assert_eq!(expand_folder(b"%u", 0, 4_000_000_000), "4000000000".into());
    }
}
