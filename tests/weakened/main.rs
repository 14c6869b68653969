//! `weakened-config`, `skipped-test` and `weakened-test`, through the real binary.

#[path = "../support/mod.rs"]
pub mod support;

mod cases;
mod limits;
mod properties;

macro_rules! fixtures {
    ($folder:literal, $rule:literal: $($name:ident)*) => {
        $(#[test]
        fn $name() {
            cases::run(&format!("weakened/{}/{}.cases", $folder, stringify!($name)), $rule);
        })*
    };
}

fixtures!("config", "weakened-config": python_tools javascript_tools other_tools pipelines hooks builds);
fixtures!("tests", "weakened-test": go python javascript rust shell);
#[cfg(feature = "java")]
fixtures!("tests", "weakened-test": java forms);
#[cfg(feature = "kotlin")]
fixtures!("tests", "weakened-test": kotlin);
#[cfg(feature = "csharp")]
fixtures!("tests", "weakened-test": csharp);
#[cfg(feature = "ruby")]
fixtures!("tests", "weakened-test": ruby);
#[cfg(feature = "php")]
fixtures!("tests", "weakened-test": php);
#[cfg(feature = "swift")]
fixtures!("tests", "weakened-test": swift);
#[cfg(all(feature = "c", feature = "cpp"))]
fixtures!("tests", "weakened-test": c_and_cpp);
