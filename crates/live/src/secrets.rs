//! Masks what looks like a secret in a command line, since logs get passed around.
//!
//! A value is secret by its name: that of an option, a variable, a URL's parameter, a header or a JSON key. In
//! doubt it is masked. This runs whenever a process starts, so it reads each argument once and copies only
//! those that it changes.

use std::ops::Range;

use iotrace_counters::Text;

const MASK: &[u8] = b"***";

/// A name that ends in one of these is a secret's, even within a word, as `PGPASSWORD` is.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "credentials",
    "authorization",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authkey",
    "_pwd",
    "key_base",
];
/// These count only as a whole last word, since `monkey` and `bypass` end in them too.
const SECRET_WORDS: &[&str] = &["key", "pass", "auth", "cookie", "sig", "signature"];
/// The word before, in names such as `--no-password`, `--sort-key` and `--eos-token`.
const HARMLESS_QUALIFIERS: &[&str] = &[
    "no",
    "ask",
    "max",
    "min",
    "num",
    "per",
    "sort",
    "primary",
    "foreign",
    "partition",
    "public",
    "cache",
    "bos",
    "eos",
    "pad",
    "unk",
    "sep",
    "cls",
    "mask",
    "stop",
];

/// `command` with `***` in place of each secret.
pub fn mask_secrets(mut command: Vec<Text>) -> Vec<Text> {
    for index in 0..command.len() {
        let previous = index.checked_sub(1).map_or(&[][..], |previous| &command[previous]);
        let argument = &command[index];
        let is_value = is_option(previous) && previous.iter().all(is_in_name) && !is_option(argument);
        if is_value && is_secret(previous, argument) {
            command[index] = MASK.into();
            continue;
        }
        let is_script = matches!(previous, b"-c" | [b'-', b'a'..=b'z', .., b'c']);
        for secret in find_secrets(argument, is_script).into_iter().rev() {
            command[index].0.splice(secret, MASK.iter().copied());
        }
    }
    command
}

/// `value` with `***` in place of each secret, for a setting that has its name apart.
pub fn mask_value(name: &[u8], value: &[u8]) -> Text {
    if is_secret(name, value) { MASK.into() } else { mask_secrets(vec![value.into()]).remove(0) }
}

/// In order, and apart from each other.
fn find_secrets(text: &[u8], is_script: bool) -> Vec<Range<usize>> {
    let (mut secrets, mut open_quote, mut at) = (Vec::new(), None, 0);
    while let Some(&byte) = text.get(at) {
        let (start, end) = (at, skip(text, at, is_in_name));
        if start == end {
            if is_quote(&byte) && open_quote.is_none_or(|open| open == byte) {
                open_quote = open_quote.xor(Some(byte));
            }
            at += 1;
            continue;
        }
        at = end;
        let name = &text[start..end];
        let secret = if text[end..].starts_with(b"://") {
            find_url_credentials(name, text, end + 3)
        } else if is_secret_name(name) {
            // A name that opens an argument or a quotation has all the rest of it as its value.
            let opens = if start == 0 { !is_script } else { open_quote == Some(text[start - 1]) };
            find_value(text, start..end, opens, &mut open_quote)
        } else {
            None
        };
        if let Some(secret) = secret {
            at = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The value after a secret's `name`, in `name=x`, `name: x`, `"name": x` or `--name x`.
fn find_value(
    text: &[u8],
    name: Range<usize>,
    opens: bool,
    open_quote: &mut Option<u8>,
) -> Option<Range<usize>> {
    let after_quotes = skip(text, name.end, |byte| is_quote(byte) || *byte == b'\\');
    let is_quoted = after_quotes > name.end;
    let separator = skip(text, after_quotes, u8::is_ascii_whitespace);
    let start = match text.get(separator)? {
        b'=' if separator == after_quotes => separator + 1,
        b'=' | b':' => skip(text, separator + 1, u8::is_ascii_whitespace),
        b'-' => return None,
        _ if separator > after_quotes && is_option(&text[name.clone()]) => separator,
        _ => return None,
    };
    let closing = open_quote.filter(|&quote| !text[name.end..after_quotes].contains(&quote));
    // A header's value has blanks: `Authorization: Bearer x`.
    let is_header = text[separator] == b':' && text.get(start).is_some_and(|byte| !is_quote(byte));
    let end = end_of_value(text, start, closing, !is_quoted && (opens || is_header));
    (start < end && is_secret(&text[name], &text[start..end])).then(|| {
        *open_quote = closing;
        start..end
    })
}

/// Where a shell would end the word at `start`, or with `takes_rest`, the quotation or argument.
fn end_of_value(text: &[u8], start: usize, closing: Option<u8>, takes_rest: bool) -> usize {
    let mut at = start;
    while let Some(&byte) = text.get(at) {
        at = match byte {
            _ if Some(byte) == closing => break,
            b'\\' => at + 2,
            _ if takes_rest => at + 1,
            b'\'' | b'"' => skip(text, at + 1, |&inner| inner != byte) + 1,
            b';' | b'&' | b'|' | b' ' | b'\t' | b'\n' => break,
            _ => at + 1,
        };
    }
    at.min(text.len())
}

/// `user:password` before the `@` of a URL. Over HTTP, a token may stand there alone.
fn find_url_credentials(scheme: &[u8], text: &[u8], start: usize) -> Option<Range<usize>> {
    /// Keeps a text of many URLs from being read over and over.
    const LONGEST: usize = 4096;
    let text = &text[..text.len().min(start + LONGEST)];
    let url = &text[start..skip(text, start, |byte| !byte.is_ascii_whitespace() && !is_quote(byte))];
    let authority = &url[..skip(url, 0, |&byte| byte != b'/')];
    let after_colon = authority.splitn(2, |&byte| byte == b':').nth(1);
    let has_password = after_colon.is_some_and(|rest| !rest.iter().all(u8::is_ascii_digit));
    let last_at = |part: &[u8]| part.iter().rposition(|&byte| byte == b'@');
    // A password may hold a slash that should have been escaped.
    let end = last_at(authority).or_else(|| last_at(url).filter(|_| has_password))?;
    (has_password || ends_with(scheme, "http") || ends_with(scheme, "https")).then_some(start..start + end)
}

fn is_secret(name: &[u8], value: &[u8]) -> bool {
    // As in `sort --key=2,3n` and `ffmpeg -pass 1`.
    let is_position = |part: &[u8]| {
        let digits = skip(part, 0, |byte| byte.is_ascii_digit() || *byte == b'.');
        (1..=4).contains(&digits)
            && part.len() <= digits + 3
            && part[digits..].iter().all(u8::is_ascii_alphabetic)
    };
    let takes_positions = || ends_with(name, "key") || ends_with(name, "pass");
    is_secret_name(name) && !(takes_positions() && value.split(|&byte| byte == b',').all(is_position))
}

/// The end of a name says what its value is, so `--password-file` and `--max-tokens` are no secrets' names.
fn is_secret_name(name: &[u8]) -> bool {
    let name = &name[..name.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |last| last + 1)];
    let (before, word) = split_last_word(name);
    let is_among =
        |list: &[&str], word: &[u8]| list.iter().any(|one| word.eq_ignore_ascii_case(one.as_bytes()));
    (SECRET_ENDINGS.iter().any(|ending| ends_with(name, ending)) || is_among(SECRET_WORDS, word))
        && !is_among(HARMLESS_QUALIFIERS, split_last_word(before).1)
}

/// Words are parted as in `api-key`, `API_KEY`, `api.key` and `apiKey`.
fn split_last_word(name: &[u8]) -> (&[u8], &[u8]) {
    for at in (0..name.len()).rev() {
        if !name[at].is_ascii_alphanumeric() {
            return (&name[..at], &name[at + 1..]);
        }
        if at > 0 && name[at].is_ascii_uppercase() && name[at - 1].is_ascii_lowercase() {
            return name.split_at(at);
        }
    }
    (&[], name)
}

fn ends_with(name: &[u8], ending: &str) -> bool {
    name.len().checked_sub(ending.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(ending.as_bytes()))
}

/// The first position from `start` on whose byte is not `wanted`.
fn skip(text: &[u8], start: usize, wanted: impl Fn(&u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|byte| wanted(byte)).count()
}

fn is_option(word: &[u8]) -> bool {
    word.starts_with(b"-")
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'\'' | b'"')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Arguments are parted by `¦`, and each secret is in `«»`.
    #[track_caller]
    fn assert_masks(line: &str) {
        let arguments = |line: String| line.split('¦').map(Text::from).collect::<Vec<_>>();
        let outside: Vec<_> = line.split(['«', '»']).step_by(2).collect();
        let expected = arguments(outside.join("***"));
        assert_eq!(mask_secrets(arguments(line.replace(['«', '»'], ""))), expected);
        assert_eq!(mask_secrets(expected.clone()), expected);
    }

    #[test]
    fn values_of_options_and_variables_are_masked() {
        assert_masks("app¦--password=«a b;c»¦--token¦«x y»¦-passwd¦«1234»¦--key¦«hunter2»¦in.dat");
        assert_masks("env¦API_KEY=«x»¦PGPASSWORD=«a'b c»¦MYSQL_PWD=«x»¦AWS_SECRET_ACCESS_KEY=«x/y»¦app");
        assert_masks(
            "app¦--clientSecret=«x»¦--apikey¦«x»¦-Ddb.password=«x»¦--password2=«x»¦--env=HF_TOKEN=«x»",
        );
    }

    #[test]
    fn credentials_in_urls_and_headers_are_masked() {
        assert_masks("app¦postgres://«me:p@ss»@db:5432/x¦https://«ghp_1»@host/a@b¦s3://«id:a/b»@bucket");
        assert_masks("curl¦https://host/get?id=1&access_token=«x»&page=2¦--url=ftp://«me:x»@host");
        assert_masks("curl¦-H¦Authorization: «Bearer x»¦-H¦X-Api-Key:«x»¦host");
        assert_masks(r#"curl¦-d¦{"user": "me", "password": «"a b",» "token":«"x"}»"#);
    }

    #[test]
    fn secrets_within_a_script_are_masked_and_the_rest_stays() {
        assert_masks("sh¦-c¦TOKEN=«x» app --password «'a b'» --secret=«\"c d\"»; app --key «k»|wc");
        assert_masks("bash¦-lc¦curl -H 'Authorization: «Bearer x»' \"https://h/?token=«x»\" -o out");
        assert_masks("sh¦-c¦env \"DB_PASS=«a b»\" app --token «a\\ b» && ls");
        assert_masks("python¦-c¦login(password=«'x')»\nrun()");
    }

    #[test]
    fn look_alikes_stay() {
        assert_masks("app¦--keep¦a¦--keyword=b¦--tokenizer¦c¦--max-tokens¦5¦--monkey=d¦--bypass¦e¦PWD=/home");
        assert_masks("sort¦--key=2¦--key¦2,3nr¦--key=1.2¦keys.txt¦password¦secret.txt");
        assert_masks("app¦--password-file¦f¦--no-password¦db¦--eos_token=</s>¦--use-token¦--fast¦--token=");
        assert_masks("git¦ssh://git@host/x¦https://host:8080/a@b¦me@host:dir");
        assert_masks("sh¦-c¦grep password notes; sort --key 2 --token --fast x");
    }

    #[test]
    fn a_setting_is_masked_by_its_name_or_its_content() {
        assert_eq!(mask_value(b"s3_secret_key", b"a b"), "***".into());
        assert_eq!(mask_value(b"endpoint", b"https://me:x@host"), "https://***@host".into());
        assert_eq!(mask_value(b"cb_nodes", b"4"), "4".into());
    }

    #[test]
    fn no_argument_is_too_odd() {
        let pieces: [&[u8]; 12] =
            [b"--token", b"key", b"=", b":", b"://", b"@", b" ", b"'", b"\"", b"\\", b"/", b"\xff"];
        for choice in 0..pieces.len().pow(4) {
            let piece = |place| pieces[choice / pieces.len().pow(place) % pieces.len()];
            let argument = Text([0, 1, 2, 3].map(piece).concat());
            assert_eq!(mask_secrets(vec![argument, "--last".into()])[1], "--last".into());
        }
    }
}
