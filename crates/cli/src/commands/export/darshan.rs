//! Jobs as logs in Darshan's format.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use iotrace_analysis::{Gap, Job, Selection};
use iotrace_darshan::EXTENSION;
use iotrace_logfmt::{Fact, topic};

use super::sources::Tally;
use super::{Args, is_same_file, make_folder};
use crate::input::{self, logs_under, shown};
use crate::output;

/// Writes a job to `path`. One that Darshan's format can't hold in one log goes on in `<stem>-2.darshan` and so on.
pub(crate) fn write_job(job: &Job, path: &Path) -> anyhow::Result<()> {
    write_as(job, path, &mut BTreeSet::new())
}

/// `taken` holds the paths that must not be written to, and gains those that were.
fn write_as(job: &Job, path: &Path, taken: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    let mut runs: Vec<_> = job.runs().iter().map(|run| job.narrowed(run)).collect();
    if !job.main_run().info.mpi && !job.main_run().is_from_darshan() {
        // The processes share one log, and so one command line.
        runs.iter_mut().for_each(|run| run.info.command = job.command());
    }
    // Darshan's format has no place for damage, deaths or missing ranks but a sentence.
    if let Some(gap) = job.gaps().into_iter().find(|gap| !matches!(gap, Gap::Stated(_))) {
        let fact = Fact::new(topic::INCOMPLETE, "gap", gap.to_string());
        runs.iter_mut().for_each(|run| run.facts.extend([fact.clone()]));
    }
    let numbered = (2..).map(|number| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}.{EXTENSION}"));
        path.with_file_name(name)
    });
    let free = [path.to_owned()].into_iter().chain(numbered).filter(|path| taken.insert(path.clone()));
    for (index, (group, path)) in iotrace_darshan::split(&runs).into_iter().zip(free).enumerate() {
        output::write_as_log(&path, |mut out| iotrace_darshan::write(&group, &mut out))?;
        if index > 0 {
            let what = if group[0].info.mpi { "another MPI launch" } else { "the other processes" };
            output::note(format_args!("a Darshan log holds one launch, so {what} went to {}", shown(&path)));
        }
    }
    Ok(())
}

/// Converts each job under the name of its first log, in the same subfolder.
pub(super) fn folder(args: &Args) -> anyhow::Result<()> {
    let (selection, tally) = (args.filters.selection()?, Tally::new(false));
    make_folder(&args.output)?;
    if args.logs.paths.is_empty() {
        let job = args.logs.one_job(&args.filters)?;
        let name = job.id().to_string().replace('/', "_");
        return write_job(&job, &args.output.join(format!("{name}.{EXTENSION}")));
    }
    let mut taken = BTreeSet::new();
    for (name, logs) in plan(args, &tally)? {
        let path = args.output.join(name).with_extension(EXTENSION);
        make_folder(path.parent().unwrap_or(&args.output))?;
        let logs: Vec<_> = logs.iter().map(|log| input::read(log)).collect::<Result<_, _>>()?;
        for job in Job::group(logs, &selection) {
            write_as(&job, &path, &mut taken)?;
            tally.count_job();
        }
    }
    tally.check()?;
    tally.report();
    Ok(())
}

/// The logs of each job, after the path of its first one within the folder that was named.
fn plan(args: &Args, tally: &Tally) -> anyhow::Result<Vec<(PathBuf, Vec<PathBuf>)>> {
    // A log of Darshan's in the output folder is an earlier export, or one that must not be replaced by a copy.
    let is_output = |log: &Path, base: &Path| {
        let mut folders = log.ancestors().take_while(|folder| folder.starts_with(base));
        log.extension().is_some_and(|extension| extension == EXTENSION)
            && folders.any(|folder| is_same_file(&Path::new(".").join(folder), &args.output))
    };
    let mut jobs = BTreeMap::<_, BTreeMap<PathBuf, PathBuf>>::new();
    for root in &args.logs.paths {
        let base = if root.is_dir() { root } else { root.parent().unwrap_or(root) };
        let named = (!root.is_dir()).then(|| input::read(root).map(|log| (root.clone(), log))).transpose()?;
        let found = root.is_dir().then(|| logs_under(root)).into_iter().flatten();
        for (path, log) in found.filter_map(|found| tally.read(found)).chain(named) {
            if let Some(job) =
                Job::group([log], &Selection::default()).first().filter(|_| !is_output(&path, base))
            {
                // Logs of Darshan's stay apart, whatever their job ids.
                let key = (job.id().clone(), job.main_run().is_from_darshan().then(|| path.clone()));
                let name = path.strip_prefix(base).unwrap_or(&path).to_owned();
                jobs.entry(key).or_default().insert(path, name);
            }
        }
    }
    let named =
        |logs: BTreeMap<_, PathBuf>| Some((logs.values().next()?.clone(), logs.into_keys().collect()));
    Ok(jobs.into_values().filter_map(named).collect())
}
