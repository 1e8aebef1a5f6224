//! Patterns and sizes mean what they meant in options, variables and baselines of iotrace 0.1.

use iotrace_counters::glob::{self, Globs};
use iotrace_counters::size;

/// All words of up to `most` of these parts.
fn words(parts: &[&str], most: usize) -> Vec<String> {
    let mut words = vec![String::new()];
    for _ in 0..most {
        let longer = words.iter().flat_map(|word| parts.iter().map(move |part| format!("{word}{part}")));
        words = longer.chain([String::new()]).collect();
    }
    words
}

fn is_listed(value: &str, text: &str) -> bool {
    glob::list(value.as_bytes()).iter().any(|pattern| glob::matches(pattern, text.as_bytes()))
}

/// Options and baselines took the patterns of the globset crate.
#[test]
fn patterns_are_refused_and_matched_as_by_globset() {
    let parts = ["a", "/", "*", "?", "**/", "[!a]", "{a,b/}", "\\*", "{", "}", ",", "["];
    let others = [
        "a/**/b",
        "a/**/**/b",
        "/**/a*/**/b",
        "*a/**/a",
        "[]a]",
        "[!]]",
        "[^a-b]",
        "[a-]",
        "[-a]",
        "[b-a]",
        "[]",
        "[!]",
        "[[:alpha:]/]",
        "[![:lower:]]",
        "[\\]",
        "a\\",
        "{a,{b,/}*}a",
        "a{,b}",
        "{[,],b}",
        "{a\\,b,b}",
        "é",
        "??",
    ];
    let mut texts = words(&["a", "b", "/"], 4);
    texts.extend(["*", "a*", "]", "-", "\\", ",", "a,b", "é", "a\nb", "/b/ab/a/b"].map(String::from));
    let (mut matched, mut refused) = (0, 0);
    for pattern in words(&parts, 3).into_iter().chain(others.map(String::from)) {
        // As `--path` has it for a relative pattern, whose last slashes it drops.
        let pattern = pattern.trim_end_matches('/');
        for pattern in [pattern.to_owned(), format!("**/{pattern}/**")] {
            let (ours, theirs) = (Globs::new(pattern.as_bytes()), globset::Glob::new(&pattern));
            assert_eq!(ours.is_ok(), theirs.is_ok(), "{pattern}");
            let (Ok(ours), Ok(theirs)) = (ours, theirs) else {
                refused += 1;
                continue;
            };
            let theirs = theirs.compile_matcher();
            for text in &texts {
                assert_eq!(ours.matches(text.as_bytes()), theirs.is_match(text), "{pattern} on {text}");
                matched += usize::from(theirs.is_match(text));
            }
        }
    }
    assert!(matched > 0 && refused > 0);
}

#[test]
fn the_old_forms_of_variables_keep_their_meaning() {
    for (value, matched, unmatched) in [
        ("*.log", "/a/b.log", "/a/b.logs"),
        ("/a/*/c", "/a/b/b/c", "/a/c"),
        ("/a/**", "/a/b/c", "/a"),
        ("**/c", "/a/c", "/a/bc"),
        ("a?c", "a/c", "ac"),
        ("[a-c]x", "bx", "dx"),
        ("[!a-c]x", "dx", "bx"),
        ("[^a]x", "bx", "ax"),
        ("[]a]", "]", "b"),
        ("run[1*", "run[12", "run1"),
        ("/{id}/*", "/{id}/a", "/{other}/a"),
        ("*}", "a}", "a"),
        ("*\\x2d*", "a\\x2db", "a-b"),
        ("*\\", "a\\", "a"),
        ("*.a:*.b", "x.b", "x.a:y.c"),
        (" *.a , ,*.b ", "x.a", ""),
    ] {
        assert!(is_listed(value, matched) && !is_listed(value, unmatched), "{value}");
    }
    // An entry without wildcards is a prefix, which is compared as it stands.
    assert_eq!(glob::list(b"/a\\b/:/c{,/d[1]"), [&b"/a\\b/"[..], b"/c{", b"/d[1]"]);
}

#[test]
fn variables_take_the_forms_of_options() {
    for (value, matched, unmatched) in [
        ("*.{log,tmp},*.out", "a.tmp", "tmp}"),
        ("*.{log,tmp},*.out", "a.out", "a.{log"),
        ("/a/**/c", "/a/c", "/a/bc"),
        ("x[[:digit:],]", "x7", "xd"),
        ("a\\*", "a*", "ab"),
    ] {
        assert!(is_listed(value, matched) && !is_listed(value, unmatched), "{value}");
    }
}

#[test]
fn braces_can_not_take_all_memory() {
    let pattern = "{a,b}".repeat(40);
    assert!(Globs::new(pattern.as_bytes()).unwrap_err().to_string().ends_with("too many patterns"));
    assert_eq!(glob::list(pattern.as_bytes()), [pattern.as_bytes()]);
}

#[test]
fn the_old_forms_of_sizes_keep_their_meaning() {
    for (prefix, power) in [("K", 1), ("k", 1), ("M", 2), ("m", 2), ("G", 3), ("g", 3)] {
        let (binary, decimal) = (3 * 1024_usize.pow(power), 3 * 1000_usize.pow(power));
        for (ending, in_baselines) in
            [("", binary), ("i", binary), ("iB", binary), ("B", decimal), ("b", decimal)]
        {
            for text in [format!("3{prefix}{ending}"), format!(" 3 {prefix}{ending} ")] {
                assert_eq!(size::parse_memory(&text), Some(binary), "{text}");
                assert_eq!(size::parse(&text), Some(in_baselines as f64), "{text}");
            }
        }
    }
    for text in ["1536", "1536B", "1,536", "1_536 bytes", "1.5k"] {
        assert_eq!((size::parse(text), size::parse_memory(text)), (Some(1536.0), Some(1536)), "{text}");
    }
    assert_eq!([size::parse("2 TiB"), size::parse("2 PB")], [Some((2_u64 << 40) as f64), Some(2e15)]);
    for text in ["", "M", "-1", "1.5", "1,5M", "NaN", "1e3", "4 X"] {
        assert_eq!((size::parse(text), size::parse_memory(text)), (None, None), "{text}");
    }
    assert_eq!(size::parse_memory("18446744073709551615G"), None);
}
