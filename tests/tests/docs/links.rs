//! Links between the pages lead somewhere, and to every page.

use iotrace_tests::repository;

use crate::assert_none;
use crate::page::Page;

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

fn resolves(link: &str, from: &Page, pages: &[Page]) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { repository().join(&from.name) } else { from.beside(file) };
    let Ok(path) = path.canonicalize() else { return false };
    let target = pages.iter().filter(|page| path.ends_with(&page.name));
    fragment.is_empty() || target.flat_map(|page| &page.headings).any(|heading| anchor(heading) == fragment)
}

#[test]
fn every_relative_link_resolves() {
    let pages = Page::all();
    let links = pages.iter().flat_map(|page| page.links.iter().map(move |link| (page, link)));
    assert!(links.clone().any(|(_, link)| !link.starts_with("https://")));
    let broken = links.filter(|(page, link)| !link.starts_with("https://") && !resolves(link, page, &pages));
    assert_none(broken.map(|(page, link)| format!("{}: {link} leads nowhere", page.name)));
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read("README.md");
    assert!(Page::all().len() > 1);
    let names = Page::all().into_iter().map(|page| page.name);
    assert_none(names.filter(|name| *name != readme.name && !readme.links.contains(name)));
}
