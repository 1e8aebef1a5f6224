//! Builds logs from the format's offsets, with none of the crate's own code.

use std::io::Write;

use iotrace_counters::Record;
use iotrace_logfmt::{Log, Run};

pub(crate) const START: i64 = 1_700_000_000;
pub(crate) const ID: i64 = 0x0102_0304_0506_0708;
pub(crate) const NAME: &str = "/my scratch/out.dat";
pub(crate) const POSIX: usize = 1;

pub(crate) const ZLIB: u8 = 0;
pub(crate) const BZIP2: u8 = 1;
pub(crate) const RAW: u8 = 2;

#[derive(Clone, Debug)]
pub(crate) struct Builder {
    pub(crate) version: &'static str,
    pub(crate) big_endian: bool,
    pub(crate) compression: u8,
    pub(crate) ranks: i64,
    pub(crate) end: i64,
    pub(crate) partial: u64,
    /// The slot, the version and the stored bytes of each.
    pub(crate) modules: Vec<(usize, u32, Vec<u8>)>,
}

impl Default for Builder {
    fn default() -> Self {
        let (version, modules) = ("3.41", Vec::new());
        Self { version, big_endian: false, compression: ZLIB, ranks: 4, end: START + 9, partial: 0, modules }
    }
}

pub(crate) fn float(value: f64) -> i64 {
    value.to_bits() as i64
}

/// A POSIX record of version 4 with two writes that took 1.5 s.
pub(crate) fn posix_record(rank: i64, bytes: i64) -> Vec<i64> {
    let (mut integers, mut floats) = ([0; 69], [0; 17]);
    (integers[4], integers[7], integers[15]) = (2, -1, bytes);
    (floats[2], floats[9]) = (float(0.25), float(1.5));
    [&[ID, rank][..], &integers, &floats].concat()
}

pub(crate) fn records(run: &Run) -> Vec<Record> {
    run.records().collect()
}

/// What a run reads as after our writer has had it.
pub(crate) fn rewritten(run: &Run) -> Log {
    let mut bytes = Vec::new();
    iotrace_darshan::write(&[run], &mut std::io::Cursor::new(&mut bytes)).unwrap();
    iotrace_darshan::from_bytes(&bytes).unwrap()
}

impl Builder {
    fn number(&self, value: u64, len: usize) -> Vec<u8> {
        if self.big_endian {
            value.to_be_bytes()[8 - len..].to_vec()
        } else {
            value.to_le_bytes()[..len].to_vec()
        }
    }

    pub(crate) fn words(&self, words: &[i64]) -> Vec<u8> {
        words.iter().flat_map(|&word| self.number(word as u64, 8)).collect()
    }

    pub(crate) fn stream(&self, raw: &[u8]) -> Vec<u8> {
        let mut stored = Vec::new();
        match self.compression {
            ZLIB => flate2::write::ZlibEncoder::new(&mut stored, flate2::Compression::best()).write_all(raw),
            BZIP2 => bzip2::write::BzEncoder::new(&mut stored, bzip2::Compression::fast()).write_all(raw),
            _ => stored.write_all(raw),
        }
        .unwrap();
        stored
    }

    /// Adds a module with a stream for each record.
    pub(crate) fn with(mut self, slot: usize, version: u32, records: &[Vec<i64>]) -> Self {
        let stored = records.iter().flat_map(|record| self.stream(&self.words(record))).collect();
        self.modules.push((slot, version, stored));
        self
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let current = self.version == "3.41";
        let (flags_at, spans_at, versions_at, len) =
            if current { (24, 32, 1072, 1328) } else { (20, 24, 296, 360) };
        let mut file = vec![0; len];
        let put =
            |file: &mut Vec<u8>, at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
        put(&mut file, 0, self.version.as_bytes());
        put(&mut file, 8, &self.words(&[6_567_223]));
        file[16] = self.compression;
        put(&mut file, flags_at, &self.number(self.partial, spans_at - flags_at));

        let times = if current { vec![START, 0, self.end, 0] } else { vec![START, self.end] };
        let mut job = self.words(&[&[1000][..], &times, &[self.ranks, 77]].concat());
        job.extend(b"lib_ver=3.x\nh=a=b\n".iter().chain(&[0; 1024]).take(1024));
        job.extend(b"./app -n 3 \nlustre\t/my scratch");
        file.extend(self.stream(&job));

        let (before, after) = match self.version {
            "3.00" => (self.number(NAME.len() as u64, 4), &b""[..]),
            _ => (Vec::new(), &b"\0"[..]),
        };
        let names = self.stream(&[&self.words(&[ID]), &before, NAME.as_bytes(), after].concat());
        let modules = self.modules.iter().map(|(slot, _, stored)| (slot + 1, stored));
        for (index, stored) in [(0, &names)].into_iter().chain(modules) {
            let span = self.words(&[file.len() as i64, stored.len() as i64]);
            put(&mut file, spans_at + 16 * index, &span);
            file.extend(stored);
        }
        for &(slot, version, _) in &self.modules {
            put(&mut file, versions_at + 4 * slot, &self.number(version.into(), 4));
        }
        file
    }

    /// Reads the log, which must be whole.
    pub(crate) fn run(&self) -> Run {
        let mut log = iotrace_darshan::from_bytes(&self.bytes()).unwrap();
        assert_eq!(log.damage, [], "{self:?}");
        log.runs.remove(0)
    }
}
