//! What the header and the job's metadata say about a log, and about what it lacks.

use iotrace_logfmt::{Fact, topic};

use super::modules::is_readable;
use crate::header::{Header, Slot, version_text};
use crate::job::{Job, key};
use crate::module::Module;

pub(super) fn of(header: &Header, job: &Job) -> Vec<Fact> {
    let mut facts = vec![
        Fact::new(topic::DARSHAN, "darshan log version", version_text(header.version)),
        Fact::new(topic::DARSHAN, "compression method", header.compression.name()),
    ];
    let metadata = job.metadata.iter().cloned();
    facts.extend(metadata.map(|(key, value)| Fact::new(topic::DARSHAN_METADATA, key, value)));
    if let Some(version) = job.value_of(key::LIBRARY_VERSION) {
        facts.push(match version.strip_prefix(b"iotrace ") {
            Some(ours) => Fact::new(topic::VERSION, "iotrace", ours),
            None => Fact::new(topic::VERSION, "Darshan", version.clone()),
        });
    }
    facts.extend(
        job.value_of(key::INCOMPLETE).map(|why| Fact::new(topic::INCOMPLETE, "exported", why.clone())),
    );
    if job.end.is_none() {
        let sentence = "The job ended before Darshan wrote its log: this is what each process left behind.";
        facts.push(Fact::new(topic::INCOMPLETE, "unfinished", sentence));
    }
    if header.version == 320 {
        let sentence = "Darshan 3.2.0 wrote this log, and is known to corrupt counters, above all the most \
                        frequent sizes and strides.";
        facts.push(Fact::new(topic::DEGRADED, "darshan-3.2.0", sentence));
    }
    facts.extend(header.slots.iter().filter(|slot| slot.partial).map(|slot| partial(slot.module)));
    facts.extend(header.slots.iter().filter(|slot| slot.span.len > 0 && !is_readable(slot)).map(skipped));
    facts
}

fn partial(module: Module) -> Fact {
    let (topic, lost) = match module {
        Module::Counters(_) => (topic::INCOMPLETE, "some files are not counted"),
        Module::Dxt(_) => (topic::DEGRADED, "some calls are not in the trace"),
        _ => (topic::DEGRADED, "some of its records are missing"),
    };
    Fact::new(topic, module.partial_code(), format!("The {module} module is marked as partial: {lost}."))
}

fn skipped(&Slot { module, version, .. }: &Slot) -> Fact {
    let topic = match module {
        Module::Counters(_) => topic::INCOMPLETE,
        Module::Storage(_) | Module::Unknown(_) => topic::BLIND_SPOT,
        _ => topic::DEGRADED,
    };
    let sentence =
        format!("Darshan's {module} module (version {version}) is not interpreted, and was skipped.");
    Fact::new(topic, format!("skipped-{module}"), sentence)
}
