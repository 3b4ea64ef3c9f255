//! The `before` and `after` in each pass's explanation are what the pass really does.

use loupec_ir::{Module, Printer, parse, verify};
use loupec_passes::{Context, Options, PASSES};

fn listing(explanation: &str, label: &str) -> Option<Module> {
    let (_, rest) = explanation.split_once(&format!("```{label}\n"))?;
    let module = parse(rest.split_once("```")?.0).unwrap();
    verify(&module).unwrap();
    Some(module)
}

fn text(module: &Module) -> String {
    module
        .functions
        .values()
        .map(|function| Printer::new(module).without_locations().function(function))
        .collect()
}

#[test]
fn each_pass_turns_its_before_into_its_after() {
    for pass in PASSES {
        assert!(!pass.explanation.is_empty(), "`{}` has no explanation", pass.name);
        if let Some(mut module) = listing(pass.explanation, "before") {
            let mut options = Options::default();
            options.target = loupec_ir::Target::AVX2;
            assert!(
                pass.run(&mut module, &mut Context::new(options)),
                "`{}` changed nothing",
                pass.name
            );
            verify(&module).unwrap();
            assert_eq!(
                text(&module),
                text(&listing(pass.explanation, "after").unwrap()),
                "{}",
                pass.name
            );
        }
    }
}
