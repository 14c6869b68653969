//! Which file of `src/` imports which, with re-exports followed to the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::{Node, Parser};

/// A module's path below the crate: `["git", "repo"]`.
pub type Module = Vec<String>;

#[derive(Default)]
struct File {
    /// The names that `use` brings in, each with the path as it is written.
    uses: BTreeMap<String, Vec<String>>,
    /// The paths that the code needs. One that is only passed on with `pub use` is not among them.
    needs: Vec<Vec<String>>,
}

/// Each pair is a file and a file that it imports. Unit tests are left out.
pub fn of(sources: &[(String, String)]) -> BTreeSet<(Module, Module)> {
    let mut files = BTreeMap::new();
    for (path, text) in sources {
        let mut module: Module = path
            .trim_end_matches(".rs")
            .split('/')
            .map(String::from)
            .collect();
        module.pop_if(|name| name == "mod");
        let is_left_out = |name: &String| name == "tests" || name.ends_with("_tests");
        if !module.iter().any(is_left_out) && path != "lib.rs" && path != "main.rs" {
            files.insert(module, read(text));
        }
    }
    let mut imports = BTreeSet::new();
    for (module, file) in &files {
        for path in &file.needs {
            if let Some(home) = home_of(&files, module, path)
                && home != *module
            {
                imports.insert((module.clone(), home));
            }
        }
    }
    imports
}

/// The file that defines what `path` names in `from`. `None` for another crate's item, and for a folder as a whole.
fn home_of(files: &BTreeMap<Module, File>, from: &Module, path: &[String]) -> Option<Module> {
    let mut module = from.clone();
    for (at, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => module.truncate(module.len().saturating_sub(1)),
            "self" => continue,
            _ if files.contains_key(&child) => module = child,
            _ => {
                return match files.get(&module)?.uses.get(name) {
                    Some(written) if written[0] != *name => {
                        home_of(files, &module, &[written, &path[at + 1..]].concat())
                    }
                    _ => Some(module),
                };
            }
        }
    }
    let is_folder = files
        .keys()
        .any(|other| other.len() > module.len() && other.starts_with(&module));
    (!is_folder).then_some(module)
}

fn read(text: &str) -> File {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_rust::LANGUAGE.into())
        .unwrap();
    let tree = parser.parse(text, None).unwrap();
    let mut file = File::default();
    let mut words = BTreeSet::new();
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        match node.kind() {
            "mod_item" | "visibility_modifier" => continue,
            "use_declaration" => {
                let argument = node.child_by_field_name("argument").unwrap();
                add_uses(argument, text, &[], &mut file.uses);
            }
            "scoped_identifier" | "scoped_type_identifier" => file.needs.push(segments(node, text)),
            "identifier" | "type_identifier" => words.extend([&text[node.byte_range()]]),
            _ => waiting.extend(node.named_children(&mut node.walk())),
        }
    }
    let used = file
        .uses
        .iter()
        .filter(|(name, _)| words.contains(name.as_str()));
    file.needs.extend(used.map(|(_, path)| path.clone()));
    file
}

fn add_uses(node: Node, text: &str, prefix: &[String], uses: &mut BTreeMap<String, Vec<String>>) {
    let field = |name| node.child_by_field_name(name).unwrap();
    match node.kind() {
        "scoped_use_list" => {
            let prefix = [prefix, &segments(field("path"), text)].concat();
            add_uses(field("list"), text, &prefix, uses);
        }
        "use_list" => {
            for child in node.named_children(&mut node.walk()) {
                add_uses(child, text, prefix, uses);
            }
        }
        "use_as_clause" => {
            let path = [prefix, &segments(field("path"), text)].concat();
            uses.insert(text[field("alias").byte_range()].to_owned(), path);
        }
        _ => {
            let mut path = [prefix, &segments(node, text)].concat();
            path.pop_if(|name| name == "self");
            uses.insert(path.last().unwrap().clone(), path);
        }
    }
}

fn segments(node: Node, text: &str) -> Vec<String> {
    text[node.byte_range()]
        .split("::")
        .map(|name| name.trim().to_owned())
        .collect()
}

#[test]
fn an_import_is_followed_through_a_re_export() {
    let sources = [
        ("shop/mod.rs", "mod cart; mod till; pub use cart::Cart;"),
        (
            "shop/cart.rs",
            "pub struct Cart; fn pay() { super::till::ring() }",
        ),
        (
            "shop/till.rs",
            "use super::{Cart as Basket}; use std::fs; pub fn ring(_: Basket) { fs::read() }",
        ),
    ];
    let sources = sources.map(|(path, text)| (path.to_owned(), text.to_owned()));
    let imports = of(&sources)
        .into_iter()
        .map(|(from, to)| format!("{} -> {}", from.join("/"), to.join("/")));
    assert_eq!(
        imports.collect::<Vec<_>>(),
        ["shop/cart -> shop/till", "shop/till -> shop/cart"]
    );
}
