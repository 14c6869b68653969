//! What each language's usual test frameworks call a test, an assertion, a failure and a skip.
//!
//! Every table is a list of words, compared exactly.

use crate::project::is_test_path;
use crate::syntax::tables::names;

pub(super) struct Framework {
    pub(super) languages: &'static str,
    /// Text that makes a file a test file wherever it lies.
    pub(super) markers: &'static [&'static str],
    /// Annotations that make a function a test.
    pub(super) attributes: &'static str,
    /// Starts of the names of test functions.
    pub(super) prefixes: &'static str,
    /// Calls and macros that declare a test, named by their first argument.
    pub(super) declarers: &'static str,
    /// Calls that declare a group of tests.
    pub(super) groups: &'static str,
    /// Words that start an assertion, beside those that start with `assert`. A trailing `*` matches any ending.
    pub(super) asserters: &'static str,
    /// Calls that fail the test when reached.
    pub(super) failers: &'static str,
    /// Annotations, and calls in a test's body, that skip it.
    pub(super) skips: &'static str,
    /// Calls that skip it when their first argument is true, and when it is false.
    pub(super) skips_if: (&'static str, &'static str),
    /// Words in a declaring call that skip it, as a prefixed name, a chained word or an option.
    pub(super) skipping_words: &'static str,
    pub(super) focusing_words: &'static str,
}

const NONE: Framework = Framework {
    languages: "",
    markers: &[],
    attributes: "",
    prefixes: "",
    declarers: "",
    groups: "",
    asserters: "",
    failers: "fail",
    skips: "",
    skips_if: ("", ""),
    skipping_words: "",
    focusing_words: "",
};

const JVM: Framework = Framework {
    languages: "java",
    markers: &["org.junit", "org.testng", "kotlin.test", "io.kotest"],
    attributes: "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property Theory",
    prefixes: "test",
    asserters: "verify verifyNo* verifyOrder coVerify expectThat expectThrows andExpect",
    failers: "fail AssertionError",
    skips: "Disabled Ignore Ignored SkipException abort",
    skips_if: ("assumeFalse", "assumeTrue"),
    ..NONE
};

const FRAMEWORKS: &[Framework] = &[
    Framework {
        languages: "go",
        prefixes: "Test Fuzz",
        declarers: "It Specify",
        groups: "Describe Context When DescribeTable Entry",
        asserters: "require Require Expect Eventually Consistently So Assert Equal NotEqual EqualValues EqualError NoError \
                    ErrorIs ErrorContains True False Nil NotNil Empty NotEmpty Len Contains NotContains",
        failers: "Error Errorf Fatal Fatalf Fail FailNow",
        skips: "Skip Skipf SkipNow",
        skipping_words: "XIt PIt XSpecify PSpecify XDescribe PDescribe XContext PContext XWhen PWhen XEntry PEntry Pending",
        focusing_words: "FIt FSpecify FDescribe FContext FWhen FEntry FDescribeTable Focus",
        ..NONE
    },
    Framework {
        languages: "python",
        prefixes: "test",
        asserters: "raises warns deprecated_call expect",
        failers: "fail AssertionError",
        skips: "skip skipTest SkipTest xfail expectedFailure",
        skips_if: ("skipif skipIf", "skipUnless"),
        ..NONE
    },
    Framework {
        languages: "javascript typescript tsx",
        markers: &["import.meta.vitest"],
        declarers: "it test specify",
        groups: "describe context suite",
        asserters: "expect expectTypeOf expectType should strictEqual deepStrictEqual deepEqual",
        skips: "skip fixme pending",
        skips_if: ("skipIf", "runIf"),
        skipping_words: "skip fixme failing fails xit xtest xspecify xdescribe xcontext ignore",
        focusing_words: "only fit fdescribe",
        ..NONE
    },
    Framework {
        languages: "rust",
        markers: &["test]", "::test(", "#[test_case"],
        attributes: "test rstest test_case quickcheck wasm_bindgen_test",
        asserters: "debug_assert* prop_assert* expect_that verify_that",
        failers: "panic unreachable",
        skips: "ignore",
        ..NONE
    },
    JVM,
    Framework {
        languages: "kotlin",
        prefixes: "",
        declarers: "test it should then Then scenario",
        groups: "describe context given Given feature",
        asserters: "should* verify verifyOrder coVerify expectThat expectThrows",
        skipping_words: "xtest xit xshould xthen xscenario xdescribe xcontext xgiven xfeature",
        ..JVM
    },
    Framework {
        languages: "csharp",
        markers: &["using Xunit", "using NUnit", "TestTools.UnitTesting"],
        attributes: "Fact Theory Test TestCase TestCaseSource TestMethod DataTestMethod SkippableFact",
        asserters: "CollectionAssert StringAssert ClassicAssert Should* Verify Received DidNotReceive",
        failers: "Fail",
        skips: "Ignore Explicit Inconclusive Skip",
        skips_if: ("SkipWhen If", "SkipUnless IfNot"),
        ..NONE
    },
    Framework {
        languages: "ruby",
        prefixes: "test_",
        declarers: "it specify example scenario test its",
        groups: "describe context feature",
        asserters: "expect is_expected should should_not refute* must_* wont_*",
        failers: "flunk fail",
        skips: "skip pending omit pend",
        skipping_words: "skip pending xit xspecify xexample xscenario xdescribe xcontext xfeature",
        focusing_words: "focus fit fspecify fexample fscenario fdescribe fcontext ffeature",
        ..NONE
    },
    Framework {
        languages: "php",
        attributes: "Test",
        prefixes: "test",
        declarers: "it test",
        groups: "describe",
        asserters: "expect expects expectException* expectOutput*",
        skips: "markTestSkipped markTestIncomplete",
        skipping_words: "skip todo",
        focusing_words: "only",
        ..NONE
    },
    Framework {
        languages: "swift",
        markers: &["import XCTest", "import Testing"],
        attributes: "Test",
        prefixes: "test",
        declarers: "it",
        groups: "describe context",
        asserters: "XCTAssert* expect require",
        failers: "XCTFail record fail",
        skips: "XCTSkip disabled XCTExpectFailure",
        skips_if: ("XCTSkipIf", "XCTSkipUnless enabled"),
        skipping_words: "xit xdescribe xcontext",
        focusing_words: "fit fdescribe fcontext",
    },
    Framework {
        languages: "c cpp",
        markers: &[
            "gtest/gtest.h",
            "catch2/",
            "doctest.h",
            "boost/test/",
            "unity.h",
            "cmocka.h",
        ],
        prefixes: "test_",
        declarers: "TEST TEST_F TEST_P TYPED_TEST TEST_CASE TEST_CASE_METHOD TEMPLATE_TEST_CASE SCENARIO BOOST_AUTO_TEST_CASE \
                    BOOST_FIXTURE_TEST_CASE START_TEST Test",
        asserters: "EXPECT_* REQUIRE* CHECK* BOOST_CHECK* BOOST_REQUIRE* BOOST_TEST TEST_ASSERT* ck_assert* CU_ASSERT* cr_assert* \
                    cr_expect* static_assert g_assert*",
        failers: "FAIL ADD_FAILURE TEST_FAIL TEST_FAIL_MESSAGE BOOST_FAIL fail",
        skips: "GTEST_SKIP SKIP TEST_IGNORE TEST_IGNORE_MESSAGE skip",
        skipping_words: "skip disabled",
        ..NONE
    },
    Framework {
        languages: "shell",
        prefixes: "test",
        declarers: "@test",
        asserters: "refute* [ [[",
        skips: "skip startSkipping",
        ..NONE
    },
];

/// Folders whose code is data for tests, and is not run as one.
const SAMPLES: &str = "fixtures __fixtures__ testdata test-data test_data node_modules";

impl Framework {
    pub(super) fn of(language: &str) -> Option<&'static Self> {
        FRAMEWORKS
            .iter()
            .find(|framework| names(framework.languages, language))
    }

    pub(super) fn is(&self, language: &str) -> bool {
        names(self.languages, language)
    }

    /// Whether the path alone rules tests in or out; `None` leaves it to the markers.
    pub(super) fn by_path(&self, path: &str) -> Option<bool> {
        if self.is("go") {
            return Some(path.ends_with("_test.go") && !path.contains("testdata/"));
        }
        if path.split('/').any(|folder| names(SAMPLES, folder)) {
            return Some(false);
        }
        if is_test_path(path) {
            Some(true)
        } else {
            self.markers.is_empty().then_some(false)
        }
    }

    pub(super) fn holds_tests(&self, path: &str, text: &str) -> bool {
        self.by_path(path).unwrap_or_else(|| {
            self.markers
                .iter()
                .any(|marker| memchr::memmem::find(text.as_bytes(), marker.as_bytes()).is_some())
        })
    }

    /// A declaring word without its `x`, `f` or `P`.
    pub(super) fn plain<'t>(&self, word: &'t str) -> &'t str {
        let marked = names(self.skipping_words, word) || names(self.focusing_words, word);
        word.get(1..)
            .filter(|rest| marked && (names(self.declarers, rest) || names(self.groups, rest)))
            .unwrap_or(word)
    }
}
