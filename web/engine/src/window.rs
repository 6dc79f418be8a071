//! The page is sent only as much of a table as it can show. The rest stays here until it is asked for.

use serde_json::{Value as Json, json};

/// A reply has about so many cells and bytes, and each of its panels at least a page.
const CELLS: usize = 12_000;
const PAGE: usize = 1000;
const BYTES: usize = 200_000;
/// Laying out a longer text would hold up the page.
const LONGEST: usize = 20_000;
const LISTS: [&str; 3] = ["texts", "latex", "numbers"];

/// The whole columns of each panel.
pub struct Tables(Vec<Vec<Json>>);

impl Tables {
    /// Leaves each panel of the screen with its first rows.
    pub fn taken_from(screen: &mut Json) -> Tables {
        let panels = screen["panels"].as_array_mut().expect("a screen has panels");
        let whole = |panel: &mut Json| std::mem::take(panel["columns"].as_array_mut().expect("a panel has columns"));
        let tables = Tables(panels.iter_mut().map(whole).collect());
        for (place, panel) in panels.iter_mut().enumerate() {
            panel["rows"] = rows(&tables.0[place]).into();
            panel["columns"] = tables.window(place, 0);
        }
        tables
    }

    /// A panel's columns, from this row on.
    pub fn window(&self, panel: usize, first: usize) -> Json {
        let (columns, mut end, mut bytes) = (&self.0[panel], first, 0);
        let most = ((CELLS / self.0.len()).max(PAGE) / columns.len().max(1)).max(1);
        while end < rows(columns).min(first + most) && bytes < BYTES {
            bytes += columns.iter().map(|column| column["texts"][end].as_str().map_or(0, str::len)).sum::<usize>();
            end += 1;
        }
        let cut = |(name, value): (&String, &Json)| match value.as_array() {
            Some(list) if LISTS.contains(&name.as_str()) => {
                (name.clone(), list[first..end].iter().map(short).collect())
            }
            _ => (name.clone(), value.clone()),
        };
        columns.iter().flat_map(Json::as_object).map(|column| Json::Object(column.iter().map(cut).collect())).collect()
    }
}

fn rows(columns: &[Json]) -> usize {
    columns.first().and_then(|column| column["texts"].as_array()).map_or(0, Vec::len)
}

fn short(cell: &Json) -> Json {
    match cell.as_str() {
        Some(text) if text.len() > LONGEST => {
            json!(format!("{}… (cut short: CSV and JSON have all of it)", &text[..text.floor_char_boundary(LONGEST)]))
        }
        _ => cell.clone(),
    }
}
