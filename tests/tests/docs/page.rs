//! A Markdown page, reduced to the parts that can be checked.

use std::fs;
use std::path::{Path, PathBuf};

use iotrace_tests::repository;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(crate) struct Page {
    /// From the top of the checkout.
    pub(crate) name: String,
    pub(crate) blocks: Vec<Block>,
    /// The code within sentences and tables.
    pub(crate) spans: Vec<String>,
    pub(crate) links: Vec<String>,
    pub(crate) headings: Vec<String>,
}

pub(crate) struct Block {
    /// Empty if the block names none.
    pub(crate) language: String,
    pub(crate) text: String,
}

impl Page {
    pub(crate) fn all() -> Vec<Self> {
        let files = fs::read_dir(repository().join("docs")).unwrap().map(|file| file.unwrap().file_name());
        let mut names: Vec<_> = files.map(|file| format!("docs/{}", file.display())).collect();
        names.retain(|name| name.ends_with(".md"));
        names.push("README.md".into());
        names.sort();
        names.iter().map(|name| Self::read(name)).collect()
    }

    pub(crate) fn read(name: &str) -> Self {
        let markdown = fs::read_to_string(repository().join(name)).unwrap();
        let mut page = Self { name: name.into(), ..Self::default() };
        // All text since the latest heading or block began.
        let mut text = String::new();
        let mut language = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Text(piece) => text += &piece,
                Event::Code(span) => {
                    text += &span;
                    page.spans.push(span.into_string());
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { language: language.clone(), text: text.clone() });
                }
                _ => {}
            }
        }
        page
    }

    /// The file that a relative link leads to.
    pub(crate) fn beside(&self, file: impl AsRef<Path>) -> PathBuf {
        repository().join(&self.name).with_file_name("").join(file)
    }
}
