//! SysY, the options that reach the front end, and the stages that it prints.

use crate::support::{
    MODES, assert_has, folder, for_each, on_file, on_source, programs_in, read, same,
};

#[test]
fn sysy_programs_run_as_they_are() {
    for_each(programs_in("tests/sysy"), |file| {
        let expected = read(&file.with_extension("out"))?.replace("\r\n", "\n");
        MODES.into_iter().try_for_each(|mode| {
            let run = on_file(&format!("run {mode}"), file);
            let newline =
                if run.output.is_empty() || run.output.ends_with('\n') { "" } else { "\n" };
            same(mode, &expected, &format!("{}{newline}{}\n", run.output, run.status.unwrap_or(-1)))
        })?;
        on_file("check", file).success().map(drop)
    });
}

#[test]
fn sysy_names_are_not_known_in_c() {
    on_source("run", "int main(void) { putint(1); }").fails(1, &["`putint`", "`.sy`"]);
}

/// Each row defines `take`, and marks the write that the error must point at.
#[test]
fn a_sysy_constant_cannot_be_passed_to_a_function_that_may_write_to_it() {
    for callee in [
        "void take(int a[][2]) { if (0) a[0][1] = 1; /* here */ }",
        "void take(int a[][2]) { a[0][1]++; /* here */ }",
        "void take(int a[][2]) { getarray(a[1]); /* here */ }",
        "void take(int a[][2]) { scanf(\"%d\", &a[0][0]); /* here */ }",
        "void set(int v[]);\nvoid take(int a[][2]) { set(a[1]); }
         void set(int v[]) { v[0] = 1; /* here */ }",
        "void set(int *p) { *p = 1; /* here */ }\nvoid take(int a[][2]) { set(&a[1][1]); }",
        "void set(int &r) { r = 1; /* here */ }\nvoid take(int a[][2]) { set(a[1][1]); }",
        "void swap(int v[], int w[]) { w[0] = 1; /* here */\n swap(w, v); }
         void take(int a[][2]) { int own[1]; swap(a[0], own); }",
    ] {
        let source = format!(
            "const int table[2][2] = {{1}};\nvoid take(int a[][2]);
             int main() {{ take(table); }}\n\n\n\n{callee}"
        );
        let folder = folder(&[("constant.sy", &source)]);
        let run = on_file("run", &folder.path().join("constant.sy"))
            .fails(1, &["`table` is `const`, but `take` may write to it"]);
        let (quoted, _) = run.errors.split_once("written here").unwrap();
        assert!(quoted.lines().nth_back(1).unwrap().contains("/* here */"), "{}", run.errors);
    }
}

#[test]
fn the_names_that_cpp_has_for_headers_define_the_same_macros() {
    let test = "#if defined INT32_MAX && defined M_PI && defined EOF\nint main(void) {}\n#endif";
    for headers in [&["cinttypes", "cmath", "cstdio"][..], &["bits/stdc++.h"]] {
        let includes: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
        assert_eq!(on_source("run", includes + test).text(), "");
    }
    on_source("run", format!("#include <cstdint>\n#include <ctype.h>\n{test}")).fails(1, &["main"]);
}

#[test]
fn a_pragma_overrides_the_option_in_its_block_alone() {
    let source = "double f(double x) {
        x = x + 1;
        {
            #pragma loupec fp(strict)
            x = x - 2;
            {
                #pragma loupec fp(contract, reciprocal)
                x = x * 3 / 4;
            }
        }
        return x * 5;
    }";
    let text = on_source("emit ir -O0 --fp reassociate", source).text();
    assert_has(
        &text,
        &[
            "fadd reassociate f64",
            "fsub f64",
            "fmul contract f64",
            "fdiv reciprocal f64",
            "fmul reassociate f64",
        ],
    );
}

#[test]
fn a_macro_can_be_defined_on_the_command_line() {
    let source = r#"int main(void) { printf("%d %d %d", N, FLAG, TWICE(4)); }"#;
    assert_eq!(on_source("run -D N=(1+2) -D FLAG -D TWICE(x)=2*x", source).text(), "3 1 8");
}

#[test]
fn a_warning_does_not_stop_the_program() {
    let run = on_source("run", "int main(void) { return 1 << 1 + 2; }");
    run.fails(8, &["warning", "<stdin>:1:32", "shifts by 3"]);
}

#[test]
fn bytes_that_are_not_utf_8_are_an_error_outside_comments() {
    let unmarked: Vec<_> = "int x;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for source in
        [&b"int main(void) { puts(\"\xc4\xe3\xba\xc3\"); }"[..], b"int x\xa3\xbb", &unmarked]
    {
        let run = on_source("run", source).fails(1, &["save the file as UTF-8"]);
        assert_eq!(run.errors.matches("error").count(), 1, "{}", run.errors);
    }
    on_source("run", b"// \xd5\x5c\nint x;\nint main(void) {}")
        .fails(0, &["ends in a backslash", "GBK"]);
}

#[test]
fn tokens_and_the_syntax_tree_show_their_places() {
    let source = "#define TWO 2\nint x = 1 + TWO * 3;";
    assert_has(
        &on_source("emit tokens", source).text(),
        &["2:1      keyword    int\n", "2:13     number     2\n"],
    );
    let tree = "\
2:5      declare int x
2:11       binary +
2:9          number 1
2:17         binary *
2:13           number 2
2:19           number 3
";
    assert_eq!(on_source("emit ast", source).text(), tree);
}
