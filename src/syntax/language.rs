//! The languages that have a grammar, and how a file is known to be in one.

use crate::text::{extension, file_name, unversioned_name};

pub(crate) struct Language {
    /// Lower case, and the name of the cargo feature.
    pub(crate) id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) file_names: &'static [&'static str],
    /// Programs that a shebang may name, without a version number.
    pub(crate) interpreters: &'static [&'static str],
    /// The grammar for a file extension; `None` in a build without the feature.
    pub(crate) grammar: Option<fn(&str) -> tree_sitter::Language>,
}

pub(crate) static LANGUAGES: &[&Language] = &[
    &GO,
    &PYTHON,
    &JAVASCRIPT,
    &TYPESCRIPT,
    &RUST,
    &JAVA,
    &CSHARP,
    &RUBY,
    &PHP,
    &KOTLIN,
    &SWIFT,
    &C,
    &CPP,
    &SHELL,
];

pub(crate) static GO: Language = Language {
    id: "go",
    name: "Go",
    extensions: &["go"],
    file_names: &[],
    interpreters: &[],
    #[cfg(feature = "go")]
    grammar: Some(|_| tree_sitter_go::LANGUAGE.into()),
    #[cfg(not(feature = "go"))]
    grammar: None,
};

pub(crate) static PYTHON: Language = Language {
    id: "python",
    name: "Python",
    extensions: &["py", "pyi", "pyw"],
    file_names: &["SConstruct", "SConscript"],
    interpreters: &["python", "pypy", "uv", "pipx"],
    #[cfg(feature = "python")]
    grammar: Some(|_| tree_sitter_python::LANGUAGE.into()),
    #[cfg(not(feature = "python"))]
    grammar: None,
};

pub(crate) static JAVASCRIPT: Language = Language {
    id: "javascript",
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    file_names: &[],
    interpreters: &["node", "nodejs", "zx"],
    #[cfg(feature = "javascript")]
    grammar: Some(|_| tree_sitter_javascript::LANGUAGE.into()),
    #[cfg(not(feature = "javascript"))]
    grammar: None,
};

pub(crate) static TYPESCRIPT: Language = Language {
    id: "typescript",
    name: "TypeScript",
    extensions: &["ts", "tsx", "mts", "cts"],
    file_names: &[],
    interpreters: &["ts-node", "tsx", "deno", "bun"],
    #[cfg(feature = "typescript")]
    grammar: Some(|extension| {
        if extension == "tsx" {
            tree_sitter_typescript::LANGUAGE_TSX
        } else {
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT
        }
        .into()
    }),
    #[cfg(not(feature = "typescript"))]
    grammar: None,
};

pub(crate) static RUST: Language = Language {
    id: "rust",
    name: "Rust",
    extensions: &["rs"],
    file_names: &[],
    interpreters: &["rust-script", "cargo"],
    #[cfg(feature = "rust")]
    grammar: Some(|_| tree_sitter_rust::LANGUAGE.into()),
    #[cfg(not(feature = "rust"))]
    grammar: None,
};

pub(crate) static JAVA: Language = Language {
    id: "java",
    name: "Java",
    extensions: &["java"],
    file_names: &[],
    interpreters: &["java", "jbang"],
    #[cfg(feature = "java")]
    grammar: Some(|_| tree_sitter_java::LANGUAGE.into()),
    #[cfg(not(feature = "java"))]
    grammar: None,
};

pub(crate) static CSHARP: Language = Language {
    id: "csharp",
    name: "C#",
    extensions: &["cs", "csx"],
    file_names: &[],
    interpreters: &["dotnet", "dotnet-script"],
    #[cfg(feature = "csharp")]
    grammar: Some(|_| tree_sitter_c_sharp::LANGUAGE.into()),
    #[cfg(not(feature = "csharp"))]
    grammar: None,
};

pub(crate) static RUBY: Language = Language {
    id: "ruby",
    name: "Ruby",
    extensions: &["rb", "rake", "gemspec", "ru"],
    file_names: &[
        "Rakefile",
        "Gemfile",
        "Guardfile",
        "Vagrantfile",
        "Fastfile",
        "Podfile",
    ],
    interpreters: &["ruby", "jruby"],
    #[cfg(feature = "ruby")]
    grammar: Some(|_| tree_sitter_ruby::LANGUAGE.into()),
    #[cfg(not(feature = "ruby"))]
    grammar: None,
};

pub(crate) static PHP: Language = Language {
    id: "php",
    name: "PHP",
    extensions: &["php", "phtml"],
    file_names: &[],
    interpreters: &["php"],
    #[cfg(feature = "php")]
    grammar: Some(|_| tree_sitter_php::LANGUAGE_PHP.into()),
    #[cfg(not(feature = "php"))]
    grammar: None,
};

pub(crate) static KOTLIN: Language = Language {
    id: "kotlin",
    name: "Kotlin",
    extensions: &["kt", "kts"],
    file_names: &[],
    interpreters: &["kotlin", "kscript"],
    #[cfg(feature = "kotlin")]
    grammar: Some(|_| tree_sitter_kotlin_ng::LANGUAGE.into()),
    #[cfg(not(feature = "kotlin"))]
    grammar: None,
};

pub(crate) static SWIFT: Language = Language {
    id: "swift",
    name: "Swift",
    extensions: &["swift"],
    file_names: &[],
    interpreters: &["swift"],
    #[cfg(feature = "swift")]
    grammar: Some(|_| tree_sitter_swift::LANGUAGE.into()),
    #[cfg(not(feature = "swift"))]
    grammar: None,
};

pub(crate) static C: Language = Language {
    id: "c",
    name: "C",
    extensions: &["c"],
    file_names: &[],
    interpreters: &["tcc"],
    #[cfg(feature = "c")]
    grammar: Some(|_| tree_sitter_c::LANGUAGE.into()),
    #[cfg(not(feature = "c"))]
    grammar: None,
};

pub(crate) static CPP: Language = Language {
    id: "cpp",
    name: "C++",
    extensions: &[
        "cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "ipp", "inl", "tpp", "cppm", "ixx",
        "ino",
    ],
    file_names: &[],
    interpreters: &[],
    #[cfg(feature = "cpp")]
    grammar: Some(|_| tree_sitter_cpp::LANGUAGE.into()),
    #[cfg(not(feature = "cpp"))]
    grammar: None,
};

pub(crate) static SHELL: Language = Language {
    id: "shell",
    name: "Shell",
    extensions: &["sh", "bash", "zsh", "ksh", "bats"],
    file_names: &[
        ".bashrc",
        ".bash_profile",
        ".profile",
        ".zshrc",
        ".envrc",
        "PKGBUILD",
    ],
    interpreters: &["sh", "bash", "dash", "ash", "zsh", "ksh", "bats"],
    grammar: Some(|_| tree_sitter_bash::LANGUAGE.into()),
};

/// The language that a file is named for.
pub(crate) fn by_path(path: &str) -> Option<&'static Language> {
    by_name(file_name(path), &extension(path))
}

pub(crate) fn by_name(name: &str, extension: &str) -> Option<&'static Language> {
    LANGUAGES.iter().copied().find(|language| {
        language.extensions.contains(&extension) || language.file_names.contains(&name)
    })
}

/// Reads past `env` and its options, and past runners such as `uv run`.
pub(crate) fn by_shebang(text: &str) -> Option<&'static Language> {
    let line = text.strip_prefix("#!")?.lines().next()?;
    line.split_whitespace().find_map(|word| {
        let program = unversioned_name(word);
        LANGUAGES
            .iter()
            .copied()
            .find(|language| language.interpreters.contains(&program))
    })
}
