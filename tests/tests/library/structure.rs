//! The library's sources: imports point down its floors, and go round in no circle.
//!
//! An import is a `use` or a path in the code. It leads to the file that defines the item, through any re-export.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use iotrace_tests::repository;
use walkdir::WalkDir;

/// From the lowest up.
const FLOORS: [&str; 4] = ["sys", "process", "layers", "lifecycle"];

/// The segments of a path. A module's is without `crate`.
type Path = Vec<String>;
/// The importing module, and the imported one.
type Imports = BTreeSet<(Path, Path)>;

#[test]
fn imports_point_down_and_form_no_circle() {
    let root = repository().join("crates/interpose/src");
    let files =
        WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let sources: Vec<_> = files
        .map(|entry| {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            let text = fs::read_to_string(entry.path()).unwrap();
            (name, text.split("#[cfg(test)]").next().unwrap().to_owned())
        })
        .collect();
    let imports = imports_of(&sources);
    assert!(sources.len() > 100 && imports.len() > 500, "{} files, {} imports", sources.len(), imports.len());
    assert_eq!(pointing_up(&imports), [""; 0]);
    assert_eq!(in_circles(&imports), [""; 0]);
}

#[test]
fn faults_are_found_in_macros_and_behind_re_exports() {
    let imports = imports_of(&[
        ("sys/clock.rs", "macro_rules! now { () => { $crate::layers::time() } } // crate::process"),
        ("process/mod.rs", "use crate::sys::{clock::{self, now}}; const TEXT: &str = \"crate::layers\";"),
        ("layers/mod.rs", "mod a; mod b; pub(crate) use b::B;"),
        ("layers/a.rs", "use super::B;"),
        ("layers/b.rs", "fn b() { super::a::a('\"') }"),
    ]);
    assert_eq!(pointing_up(&imports), ["sys::clock imports layers"]);
    assert_eq!(in_circles(&imports), ["layers::a imports layers::b", "layers::b imports layers::a"]);
}

fn describe((from, to): &(Path, Path)) -> String {
    format!("{} imports {}", from.join("::"), to.join("::"))
}

fn pointing_up(imports: &Imports) -> Vec<String> {
    let floor = |module: &Path| {
        let floor = FLOORS.iter().position(|floor| module.first().is_some_and(|first| first == floor));
        floor.unwrap_or_else(|| panic!("{module:?} is on no floor"))
    };
    imports.iter().filter(|(from, to)| floor(from) < floor(to)).map(describe).collect()
}

/// Among its neighbours a folder counts as one module, so two folders can't import from each other either.
fn in_circles(imports: &Imports) -> Vec<String> {
    let as_neighbours = |(from, to): &(Path, Path)| {
        let shared = from.iter().zip(to).take_while(|(one, other)| one == other).count();
        let [from, to] = [from, to].map(|module| {
            [&module[..shared], &[module.get(shared).cloned().unwrap_or("self".to_owned())]].concat()
        });
        (from, to)
    };
    let mut left = imports.clone();
    loop {
        let (importing, imported): (BTreeSet<_>, BTreeSet<_>) = left.iter().map(as_neighbours).unzip();
        let before = left.len();
        left.retain(|import| {
            let (from, to) = as_neighbours(import);
            imported.contains(&from) && importing.contains(&to)
        });
        if left.len() == before {
            return left.iter().map(describe).collect();
        }
    }
}

#[derive(Default)]
struct Module {
    /// What each name stands for that a `use` brings in.
    names: BTreeMap<String, Path>,
    /// Every path but those that are only re-exported from a child.
    paths: Vec<Path>,
}

/// `sources` are the name and the text of each file.
fn imports_of(sources: &[(impl AsRef<str>, impl AsRef<str>)]) -> Imports {
    let parse = |name: &str, text| {
        let segments = name.trim_end_matches(".rs").split('/').filter(|name| !["mod", "lib"].contains(name));
        (segments.map(str::to_owned).collect(), Module::parse(&tokens(text)))
    };
    let modules: BTreeMap<Path, _> =
        sources.iter().map(|(name, text)| parse(name.as_ref(), text.as_ref())).collect();
    let all = modules.iter().flat_map(|(from, module)| module.paths.iter().map(move |path| (from, path)));
    all.map(|(from, path)| (from.clone(), resolve(&modules, from, path)))
        .filter(|(from, to)| from != to)
        .collect()
}

/// The module that `path` leads to from `module`. For a local name or another crate's, that is `module` itself.
fn resolve(modules: &BTreeMap<Path, Module>, module: &[String], path: &[String]) -> Path {
    let Some((first, rest)) = path.split_first() else { return module.to_vec() };
    let child = [module, &path[..1]].concat();
    match (first.as_str(), modules.get(module).and_then(|module| module.names.get(first))) {
        ("crate", _) => resolve(modules, &[], rest),
        ("super", _) => resolve(modules, &module[..module.len() - 1], rest),
        ("self", _) => resolve(modules, module, rest),
        _ if modules.keys().any(|known| known.starts_with(&child)) => resolve(modules, &child, rest),
        (_, Some(origin)) if origin[0] != *first => resolve(modules, module, &[origin, rest].concat()),
        _ => module.to_vec(),
    }
}

impl Module {
    fn parse(mut tokens: &[&str]) -> Self {
        let mut module = Self::default();
        while let Some((&token, rest)) = tokens.split_first() {
            let (is_use, is_public) = match tokens {
                ["pub", "(", _, ")", "use", ..] => (true, true),
                _ => (token == "use", false),
            };
            if is_use {
                tokens = &tokens[if is_public { 5 } else { 1 }..];
            } else if !is_word(token) {
                tokens = rest;
                continue;
            }
            for path in take_paths(&mut tokens, &[]) {
                let is_from_child = !["crate", "super"].contains(&path[0].as_str());
                if is_use {
                    module.names.insert(path[path.len() - 1].clone(), path.clone());
                }
                // A lone word is a path only where a `use` has made it one.
                if !(is_public && is_from_child) && (path.len() > 1 || module.names.contains_key(&path[0])) {
                    module.paths.push(path);
                }
            }
        }
        module
    }
}

/// Takes `a::b` or `a::{b, c::d}` off the front of `tokens`.
fn take_paths(tokens: &mut &[&str], prefix: &[String]) -> Vec<Path> {
    let word = tokens.split_off_first().expect("a path has a word");
    let path = if *word == "self" && !prefix.is_empty() {
        prefix.to_vec()
    } else {
        [prefix, &[word.to_string()]].concat()
    };
    match *tokens {
        [":", ":", "{", rest @ ..] => {
            *tokens = rest;
            let mut paths = Vec::new();
            while tokens[0] != "}" {
                match is_word(tokens[0]) {
                    true => paths.extend(take_paths(tokens, &path)),
                    false => *tokens = &tokens[1..],
                }
            }
            *tokens = &tokens[1..];
            paths
        }
        [":", ":", next, ..] if is_word(next) => {
            *tokens = &tokens[2..];
            take_paths(tokens, &path)
        }
        _ => vec![path],
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
}

/// The words and signs of Rust code, without its line comments, strings and characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let quoted_len = |bytes: &[u8]| {
        let mut len = 1;
        while bytes[len] != bytes[0] {
            len += if bytes[len] == b'\\' { 2 } else { 1 };
        }
        len + 1
    };
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let (len, is_token) = match text.as_bytes() {
            [b'/', b'/', ..] => (text.find('\n').unwrap_or(text.len()), false),
            bytes @ ([b'"', ..] | [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => (quoted_len(bytes), false),
            _ if is_word(text) => {
                (text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then(|| &text[..len]));
        text = &text[len..];
    }
    tokens
}
