//! The parts of an offline HTML page: its shell, tables and charts.
//!
//! Markup comes only from the templates, which escape all text, so a name can never become markup.

mod axis;
mod bars;
mod figure;
mod page;
mod plot;
mod table;

use std::fmt;

use askama::Template;

pub(crate) use axis::{Axis, AxisUnit};
pub(crate) use bars::{Bar, Bars};
pub(crate) use figure::{Colour, Figure};
pub(crate) use page::{Page, Section};
pub(crate) use plot::Plot;
pub(crate) use table::{Cell, Table};

/// Markup that a template made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Html(String);

impl Html {
    pub(crate) fn of(template: &impl Template) -> Self {
        Self(template.render().expect("writing to a string can't fail"))
    }

    pub(crate) fn paragraph(text: &str) -> Self {
        #[derive(Template)]
        #[template(source = "<p>{{ text }}</p>", ext = "html")]
        struct Paragraph<'a> {
            text: &'a str,
        }
        Self::of(&Paragraph { text })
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
        let mut table = Table::new([name]).searchable();
        table.push([Cell::name(name)]);
        let bar = Bar { label: name.into(), parts: vec![(1.0, name.into())], total: name.into() };
        let bars = Bars { legend: vec![(name.into(), Colour::READ)], bars: vec![bar], full: 1.0 };
        let section = Section::new(name).note(name).with(Html::paragraph(name)).with(table);
        let section = section.with(plot.figure(name).note(name)).with(bars.figure(name));
        let tiles = vec![(name.into(), name.into())];
        let page = Page { title: name.into(), subtitle: name.into(), tiles, sections: vec![section] };
        let page = page.to_string();
        assert!(page.contains("img src=x") && !page.contains("<img") && !page.contains("\"'"), "{page}");
    }
}
