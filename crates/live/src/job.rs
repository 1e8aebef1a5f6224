//! Which job a process belongs to and where that job's log goes: worked out once, and handed on to children.
//!
//! Schedulers copy the environment into the jobs that a job submits. So what we export says which scheduler job it
//! was worked out for, and what the user had set. In another scheduler job, the user's values count again.

use iotrace_counters::Text;
use iotrace_logfmt::payload;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::folder::{FolderError, default_state_folder};
use crate::log_name::expand_folder;
use crate::system::{self, absolute};
use crate::{Destination, Leader, Machine, Scheduled, Spool, Variables, launch};

const ORIGIN: &str = "IOTRACE_JOB_ORIGIN";
/// The variables that we export. With another value in one of the first three, a process is of another job.
const EXPORTED: [&str; 5] =
    ["IOTRACE_JOB_ID", "IOTRACE_LOGDIR", "IOTRACE_LOGFILE", "IOTRACE_JOB_DIR", "IOTRACE_STATEDIR"];
const MAX_ID_LEN: usize = 255;

/// The value of [`ORIGIN`], in hexadecimal. Only the same version reads it.
#[derive(Default, Serialize, Deserialize)]
struct Origin {
    scheduler_job: Text,
    joins_allocation: bool,
    /// For each of [`EXPORTED`]: a hash of our value, and the user's.
    values: [(u64, Option<Text>); 5],
    key: u64,
    job_folder: Option<u64>,
    handover: Option<Text>,
    held: bool,
    leader: Option<Leader>,
}

#[derive(Clone)]
pub struct Job {
    pub id: Text,
    /// The id was made up just now, so no other process has it.
    pub is_new: bool,
    /// Where the job's first traced process started.
    pub directory: Text,
    pub destination: Destination,
    /// `IOTRACE_STATEDIR`.
    state_folder: Option<Text>,
    /// Empty outside of any.
    pub scheduler_job: Text,
    /// A scheduler job that this process's children find themselves in was started for them, and is this job still.
    pub joins_allocation: bool,
    /// Tells this job's spools from others.
    pub key: u64,
    /// The nearest ancestor that publishes the spool, on whichever host.
    pub leader: Option<Leader>,
    users_values: [Option<Text>; 5],
}

impl Job {
    /// `now` is Unix time in nanoseconds, and `unique` a number that no other process has. Variables whose values
    /// make no sense are added to `ignored`.
    pub fn read(variables: Variables, now: i64, unique: u64, ignored: &mut Vec<&'static str>) -> Self {
        let scheduled = Scheduled::of(variables).filter(|scheduled| scheduled.id().len() <= MAX_ID_LEN);
        let origin: Option<Origin> = variables(ORIGIN).and_then(|hex| payload::decode(&from_hex(hex)?));
        let values = EXPORTED.map(|name| variables(name).map(Text::from));
        let inherited = |at: usize| {
            let (hash, users) = &origin.as_ref()?.values[at];
            (*hash == hash_of(values[at].as_ref())).then(|| users.clone())
        };
        let users_values = std::array::from_fn(|at| inherited(at).unwrap_or_else(|| values[at].clone()));
        let is_submitted = origin.as_ref().zip(scheduled.as_ref()).is_some_and(|(origin, scheduled)| {
            origin.scheduler_job != scheduled.job && !origin.joins_allocation
        });
        let is_same_job = !is_submitted && (0..3).all(|at| inherited(at).is_some());
        let values = if is_submitted { &users_values } else { &values };
        let origin = origin.filter(|_| is_same_job).unwrap_or_default();

        let here = working_directory();
        let mut parsed = |at: usize, parse: &dyn Fn(&[u8]) -> Option<Text>| {
            let parsed = parse(values[at].as_ref()?);
            ignored.extend(parsed.is_none().then_some(EXPORTED[at]));
            parsed
        };
        let uid = rustix::process::getuid().as_raw();
        let given_id = parsed(0, &|id| (id.len() <= MAX_ID_LEN).then(|| id.into()));
        let folder = parsed(1, &|template| absolute(&expand_folder(template, now, uid), &here));
        let [file, directory, state_folder] = [2, 3, 4].map(|at| parsed(at, &|path| absolute(path, &here)));
        let mode = variables("IOTRACE_LOGMODE").map(parse_mode);
        ignored.extend((mode == Some(None)).then_some("IOTRACE_LOGMODE"));

        let given_id = given_id.or_else(|| scheduled.as_ref().map(Scheduled::id));
        let launch = given_id.is_none().then(|| launch::run_id(variables)).flatten();
        let is_new = given_id.is_none() && launch.is_none();
        let id = given_id.unwrap_or_else(|| format!("{:010x}", launch.unwrap_or(unique) >> 24).into());
        let directory = directory.unwrap_or(here);
        let folder = folder.unwrap_or_else(|| directory.clone());
        let (key, job_folder) = if is_same_job {
            (origin.key, origin.job_folder)
        } else {
            (key_of(&id, &folder, &file), job_folder(&folder, &directory))
        };
        let Origin { handover, held, leader, .. } = origin;
        let mode = mode.flatten().unwrap_or(0o600);
        let scheduler_job = scheduled.map_or(origin.scheduler_job.clone(), |scheduled| scheduled.job);
        Self {
            id,
            is_new,
            directory,
            destination: Destination { folder, job_folder, file, replaces: false, mode, handover, held },
            state_folder,
            joins_allocation: origin.joins_allocation && scheduler_job == origin.scheduler_job,
            scheduler_job,
            key,
            leader,
            users_values,
        }
    }

    /// For the command of `iotrace run`: a job within this one, whose leader takes all its logs.
    pub fn held(self, id: Text, folder: Text) -> Self {
        let directory = working_directory();
        let (job_folder, key) = (job_folder(&folder, &directory), key_of(&id, &folder, &None));
        let destination =
            Destination { folder, job_folder, file: None, handover: None, held: true, ..self.destination };
        Self { id, is_new: false, directory, destination, key, leader: None, joins_allocation: false, ..self }
    }

    /// What children need in order to be of this job, wherever they start. `None` is for a variable to unset.
    pub fn exports(&self) -> impl Iterator<Item = (&'static str, Option<Text>)> {
        let Destination { folder, job_folder, file, handover, held, .. } = self.destination.clone();
        let literal_folder = Text(folder.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..]));
        let (id, directory) = (self.id.clone(), self.directory.clone());
        let values = [Some(id), Some(literal_folder), file, Some(directory), self.state_folder.clone()];
        let origin = Origin {
            scheduler_job: self.scheduler_job.clone(),
            joins_allocation: self.joins_allocation,
            values: std::array::from_fn(|at| (hash_of(values[at].as_ref()), self.users_values[at].clone())),
            key: self.key,
            job_folder,
            handover,
            held,
            leader: self.leader.clone(),
        };
        EXPORTED.into_iter().zip(values).chain([(ORIGIN, Some(to_hex(&payload::encode(&origin))))])
    }

    /// Where this user's spools are.
    pub fn state_folder(&self) -> Text {
        self.state_folder.clone().unwrap_or_else(|| default_state_folder(system::user()))
    }

    /// Whether a process of `other` adds to the same spool.
    pub fn shares_spool_with(&self, other: &Self) -> bool {
        (self.key, &self.state_folder) == (other.key, &other.state_folder)
    }

    fn spool_name(&self, here: &Machine) -> String {
        format!(
            "{}_{:016x}",
            iotrace_logfmt::for_file_name(&self.id),
            xxh3_64_with_seed(&here.host, self.key)
        )
    }

    /// Where this user's [`spool`](Self::spool) would be. It is neither made nor checked, and so only for a look.
    pub fn unchecked_spool(&self, here: &Machine) -> Spool {
        Spool { path: system::path_in(&self.state_folder(), &self.spool_name(here)) }
    }

    /// The job's spool on this host, made if need be.
    ///
    /// A process that has become another user can't reach its leader's. It gets one of the same name in its own
    /// default folder, where the leader looks too.
    pub fn spool(&self, here: &Machine) -> Result<Spool, FolderError> {
        let name = self.spool_name(here);
        let user = system::user();
        let leaders_user = self.leader.as_ref().map_or(user, |leader| leader.user);
        match &self.state_folder {
            Some(chosen) => Spool::open(chosen, true, &name),
            None => Spool::open(&default_state_folder(leaders_user), false, &name),
        }
        .or_else(|error| {
            if user == leaders_user {
                Err(error)
            } else {
                Spool::open(&default_state_folder(user), false, &name)
            }
        })
    }
}

fn working_directory() -> Text {
    Text(rustix::process::getcwd(Vec::new()).map_or(b"/".to_vec(), |path| path.into_bytes()))
}

fn key_of(id: &Text, folder: &Text, file: &Option<Text>) -> u64 {
    xxh3_64(&payload::encode(&(id, folder, file)))
}

/// See [`Destination::job_folder`].
fn job_folder(log_folder: &Text, directory: &Text) -> Option<u64> {
    (log_folder == directory).then(|| rustix::fs::stat(&log_folder[..]).map_or(0, |stat| stat.st_ino))
}

/// `IOTRACE_LOGMODE`: permission bits in octal.
pub fn parse_mode(text: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(text).ok()?.trim(), 8).ok().filter(|&mode| mode <= 0o777)
}

fn hash_of(value: Option<&Text>) -> u64 {
    value.map_or(0, |value| xxh3_64(value))
}

/// Launchers pass variables on through shells and lists, so the value has only letters and digits.
fn to_hex(bytes: &[u8]) -> Text {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    Text(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect())
}

fn from_hex(hex: &[u8]) -> Option<Vec<u8>> {
    hex.chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
}
