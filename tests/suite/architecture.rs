//! The source keeps to the map in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::ROOT;

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The modules in the map's order. The parts of a folder are written as `eval::core`.
fn modules() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    page.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0.into())).collect()
}

/// The path of the module that a source file is.
fn module_of(file: &Path) -> Vec<String> {
    let path = file.strip_prefix(Path::new(ROOT).join("src")).unwrap().with_extension("");
    path.iter().map(|name| name.to_str().unwrap().to_string()).filter(|name| name != "mod").collect()
}

/// What follows each `crate::` in the file's code, and each `use super::` at its top spelled in the same way.
fn imports(file: &Path) -> Vec<String> {
    let mut imports = Vec::new();
    for line in fs::read_to_string(file).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")) {
        imports.extend(line.split("crate::").skip(1).map(String::from));
        if let Some(path) = line.strip_prefix("use ").filter(|path| path.starts_with("super::")) {
            let module = module_of(file);
            let base = &module[..module.len() - path.matches("super::").count()];
            imports.push([base, &[path.replace("super::", "")]].concat().join("::"));
        }
    }
    imports
}

#[test]
fn each_module_is_on_the_map_and_imports_only_those_above_it() {
    let modules = modules();
    // A path belongs to the most exact row that it starts with.
    let place = |path: &str| {
        // The crate's root has all the public items, which only the fronts' way in may take from there.
        let path = if path.starts_with(char::is_lowercase) { path } else { "report" };
        let rows = (0..modules.len()).filter(|&row| path.starts_with(&modules[row]));
        rows.max_by_key(|&row| modules[row].len()).unwrap_or_else(|| panic!("{path} is not on the map"))
    };
    for file in files(Path::new(ROOT).join("src")) {
        let module = module_of(&file);
        // These see the library from outside.
        if matches!(&*module[0], "lib" | "main" | "cli" | "properties") {
            continue;
        }
        for import in imports(&file) {
            assert!(place(&import) <= place(&module.join("::")), "{file:?} imports {import}");
        }
    }
}

#[test]
fn the_simulator_imports_no_engine_from_the_exact_side() {
    let shared = ["support", "simulate", "exact::Fraction", "grid::{Layout, Site}", "grid::Graph;"];
    let of_programs = ["syntax", "program", "solve::solution::Outcome", "eval::interpret::Held"];
    for file in files(Path::new(ROOT).join("src/simulate")) {
        for import in imports(&file) {
            assert!(shared.iter().chain(&of_programs).any(|it| import.starts_with(it)), "{file:?} imports {import}");
        }
    }
}
