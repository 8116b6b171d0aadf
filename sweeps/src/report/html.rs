//! Renders a document as one HTML page that needs no other file.

use super::document::{Block, Document, Entry, Table, Tone, render_spans};

const STYLE: &str = include_str!("style.css");

impl Document {
    pub fn to_html(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(level, text) => format!("<h{level}>{}</h{level}>\n", inline(text)),
            Block::Paragraph(text) => format!("<p>{}</p>\n", inline(text)),
            Block::Table(rows) => table(rows),
            Block::Fold(label, rows) => {
                format!(
                    "<details><summary>{}</summary>\n{}</details>\n",
                    inline(label),
                    table(rows)
                )
            }
            Block::Figure(figure) => {
                let label = escape(&figure.description);
                format!("<figure role=\"img\" aria-label=\"{label}\">\n{}</figure>\n", figure.svg)
            }
        });
        let (title, body) = (escape(&self.title), blocks.collect::<String>());
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n\
             <body>\n<h1>{title}</h1>\n{body}</body>\n</html>\n"
        )
    }
}

fn table(table: &Table) -> String {
    let header: String =
        table.header.iter().map(|name| format!("<th>{}</th>", inline(name))).collect();
    let row = |row: &Vec<Entry>| format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>());
    let rows: String = table.rows.iter().map(row).collect();
    format!("<div class=\"table\"><table>\n<tr>{header}</tr>\n{rows}</table></div>\n")
}

fn cell(entry: &Entry) -> String {
    let class = match entry.tone {
        Some(Tone::Good) => " class=\"good\"",
        Some(Tone::Caution) => " class=\"caution\"",
        Some(Tone::Bad) => " class=\"bad\"",
        None => "",
    };
    format!("<td{class}>{}</td>", inline(&entry.text))
}

fn inline(text: &str) -> String {
    render_spans(text, escape, |code| format!("<code>{}</code>", escape(code)))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
