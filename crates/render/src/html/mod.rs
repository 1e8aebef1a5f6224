//! The parts of an offline HTML page: its shell, tables and charts.
//!
//! Text reaches the page only through templates, which escape it, so a name can never become markup.

mod axis;
mod bars;
mod figure;
mod grid;
mod name_list;
mod page;
mod plot;
mod table;

use std::fmt;

use askama::Template;

pub(crate) use axis::{Axis, AxisUnit};
pub(crate) use bars::{Bar, Bars};
pub(crate) use figure::{Colour, Figure};
pub(crate) use grid::{Grid, GridCell};
pub(crate) use page::{Page, RunHeading, Section, Tile};
pub(crate) use plot::{Arrangement, Plot};
pub(crate) use table::{Cell, Row, Table};

/// Markup that a template made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Html(String);

impl Html {
    pub(crate) fn of(template: &impl Template) -> Self {
        Self(template.render().expect("writing to a string can't fail"))
    }

    pub(crate) fn paragraph(text: &str) -> Self {
        Self(format!("<p>{}</p>", Self::prose(text)))
    }

    pub(crate) fn text(text: &str) -> Self {
        #[derive(Template)]
        #[template(source = "{{ text }}", ext = "html")]
        struct Text<'a> {
            text: &'a str,
        }
        Self::of(&Text { text })
    }

    /// A list with a name on each line.
    pub(crate) fn names(names: impl Iterator<Item = String>) -> Self {
        let items = Vec::from_iter(names.map(|name| Self::text(&name).0));
        Self(format!("<ul class=\"name\"><li>{}</li></ul>", items.join("</li><li>")))
    }

    /// What stands between two backticks becomes code.
    pub(crate) fn prose(text: &str) -> Self {
        let (mut markup, mut rest) = (String::new(), text);
        while let Some((words, after)) = rest.split_once('`')
            && let Some((code, after)) = after.split_once('`')
        {
            markup += &format!("{}<code>{}</code>", Self::text(words), Self::text(code));
            rest = after;
        }
        Self(markup + &Self::text(rest).0)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }
}

impl fmt::Display for Html {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Html {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_every_part() {
        let name = "\"'><img src=x>";
        let mut plot =
            Plot::new(Axis::bins(name, [name.to_owned()]), Axis::linear(name, AxisUnit::Count, 1.0));
        plot.line(name, Colour::nth(0), &[(0.5, 1.0)]);
        let mut grid = Grid::new(vec![name.into()]);
        grid.push_row(name.into(), [Some(GridCell { shade: 0, value: 1, words: name.into() })]);
        plot.cells(&[(name.into(), Colour::READ, 1.0)], grid);
        let mut table = Table::new([name]).searchable().relative_to(name);
        let members = vec![Row::new([Cell::name(name)])];
        table.push_row(Row::new([Cell::name(name)]).holding(members, vec![name], 2, &mut 100));
        let bar = Bar { label: name.into(), parts: vec![1.0], tip: name.into(), total: name.into() };
        let bars = Bars { legend: vec![(name.into(), Colour::READ)], bars: vec![bar], full: 1.0 };
        let section = Section::new(name).note(name).with(Html::paragraph(&format!("`{name}`"))).with(table);
        let section = section.with(plot.figure(name).note(name)).with(bars.figure(name));
        let page = Page {
            title: name.into(),
            runs: vec![RunHeading { facts: name.into(), command: name.into() }],
            notices: vec![name.into()],
            tiles: vec![Tile { note: name.into(), ..Tile::new(name, name.into()) }],
            sections: vec![section],
        };
        let page = page.to_string();
        assert!(page.contains("img src=x") && !page.contains("<img") && !page.contains("\"'"), "{page}");
    }

    #[test]
    fn only_a_pair_of_backticks_makes_code() {
        assert_eq!(Html::prose("run `a  b`, not `c").0, "run <code>a  b</code>, not `c");
    }
}
