//! The memory of the variables that last as long as the program.

use loupec_ir::{Global, GlobalId, Module};
use rustc_hash::FxHashMap;

use super::variables::leaves_of;
use crate::typed::{Program, Storage, VariableIndex};

/// Gives memory to the globals, and then to the `static` locals, which may need a new name.
pub(super) fn add(
    program: &Program<'_>,
    module: &mut Module,
) -> FxHashMap<VariableIndex, Vec<GlobalId>> {
    let mut uses: FxHashMap<String, u32> =
        program.functions.iter().map(|function| (function.name.into(), 1)).collect();
    let mut globals = FxHashMap::<_, Vec<_>>::default();
    for storage in [Storage::Global, Storage::Static] {
        for (index, variable) in program.variables.iter().enumerate() {
            if variable.storage != storage || variable.is_known && !variable.is_accessed {
                continue;
            }
            let mut initial = &variable.initial[..];
            for (number, leaf) in leaves_of(program, index).iter().enumerate() {
                let stem = format!("{}{}", variable.name, leaf.suffix);
                let earlier = uses.entry(stem.clone()).or_default();
                let name = if *earlier == 0 { stem } else { format!("{stem}.{earlier}") };
                *earlier += 1;
                let extents =
                    [&variable.ty.fixed_extents().unwrap_or_default()[..], &leaf.extents].concat();
                let mut global = Global::new(name, leaf.scalar, extents);
                global.is_constant = variable.ty.is_const && !variable.is_assigned;
                let own = initial.partition_point(|&((leaf, _), _)| leaf == number);
                let own = initial.split_off(..own).unwrap_or_default();
                global.initial = own.iter().map(|&((_, at), value)| (at, value.bits())).collect();
                globals.entry(index).or_default().push(module.globals.push(global));
            }
        }
    }
    globals
}
