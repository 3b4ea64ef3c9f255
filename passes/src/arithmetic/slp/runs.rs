//! Straight runs of scalar statements that store to neighbouring cells.
//!
//! The vector statement takes the place of the last store. So every check of the run comes before it,
//! and the loads and the other stores must be able to move down that far.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Function, Target, Value};

use super::tree::{Tree, TreeNode};
use crate::analysis::{Alias, Aliases, Effects, accessed_type, split_offset, use_counts};
use crate::edit::Scope;
use crate::remark::fallback_values;

/// Finding the runs of a block takes quadratic time.
const MOST_STORES: usize = 128;

pub(super) fn pack_all(function: &mut Function, effects: &Effects, scope: &mut Scope) -> bool {
    let seeds: Vec<_> =
        function.layout.iter().flat_map(|&block| seeds_in(function, block)).collect();
    if seeds.is_empty() {
        return false;
    }
    let (uses, fallback, mut changed) = (use_counts(function), fallback_values(function), false);
    let is_lone_store = |&value: &Value| {
        is_scalar_store(function, value) && seeds.iter().all(|(_, stores)| !stores.contains(&value))
    };
    let lone_stores: Vec<_> =
        function.instructions().filter(is_lone_store).take(MOST_STORES).collect();
    for (block, stores) in seeds.into_iter().filter(|(_, stores)| !fallback.contains(stores[0])) {
        let stored = stores.iter().map(|&store| function.operands(store)[0]).collect();
        let Some(tree) =
            Tree::grow(function, stored, (0..stores.len()).map(|member| (member, 0)).collect())
        else {
            continue;
        };
        let run =
            Run { function, aliases: Aliases::new(function, effects), block, stores: &stores };
        if run.pays(&tree, &uses, &lone_stores) && run.can_wait(&tree) {
            scope.applied(function, stores[0], |words| {
                format!(
                    "the {} like statements that start with the store to `{}` become one",
                    stores.len(),
                    words.expression(stores[0])
                )
            });
            pack(function, block, &stores, &tree);
            changed = true;
        }
    }
    changed
}

fn is_scalar_store(function: &Function, value: Value) -> bool {
    function.opcode(value) == Some(Store) && !accessed_type(function, value).is_vector()
}

/// The groups of scalar stores that fill one register. Both back ends have those of 128 bits.
fn seeds_in(function: &Function, block: Block) -> Vec<(Block, Vec<Value>)> {
    let is_apt = |&value: &Value| is_scalar_store(function, value);
    let mut stores: Vec<_> =
        function[block].instructions.iter().copied().filter(is_apt).take(MOST_STORES).collect();
    stores.sort_by_key(|&store| column(function, store).map(|(_, offset)| offset));
    let mut seeds = Vec::new();
    while stores.len() > 1 {
        let first = stores.remove(0);
        let lanes = Target::BASELINE.vector_bits / 8 / accessed_type(function, first).bytes();
        let next = |lane| {
            stores
                .iter()
                .copied()
                .find(|&other| distance(function, first, other) == Some(i64::from(lane)))
        };
        if let Some(others) = (1..lanes).map(next).collect::<Option<Vec<_>>>() {
            stores.retain(|store| !others.contains(store));
            seeds.push((block, [vec![first], others].concat()));
        }
    }
    seeds
}

/// The last subscript of an access, as a value and a constant.
fn column(function: &Function, access: Value) -> Option<(Option<Value>, i64)> {
    Some(split_offset(function, function.access(access)?.indices().last()?))
}

/// How many cells `second` lies past `first`, in the same row.
fn distance(function: &Function, first: Value, second: Value) -> Option<i64> {
    let ((root, offset), (other_root, other_offset)) =
        (column(function, first)?, column(function, second)?);
    let row = |access| {
        let mut operands = function.access(access).expect("it has a column").operands().to_vec();
        operands.remove((operands.len() - 2).max(1));
        (operands, accessed_type(function, access))
    };
    (root == other_root && row(first) == row(second)).then(|| other_offset.wrapping_sub(offset))
}

pub(super) fn are_neighbours(function: &Function, loads: &[Value]) -> bool {
    let is_in_place = |(lane, &load)| {
        function.opcode(load) == Some(Load) && distance(function, loads[0], load) == Some(lane)
    };
    (0..).zip(loads).all(is_in_place)
}

struct Run<'a> {
    function: &'a Function,
    aliases: Aliases<'a>,
    block: Block,
    stores: &'a [Value],
}

impl Run<'_> {
    /// Whether the scalar code all goes, and no vector has to be put together or waited for.
    fn pays(&self, tree: &Tree, uses: &SecondaryMap<Value, u32>, lone_stores: &[Value]) -> bool {
        let function = self.function;
        let goes = |member: &Value| {
            let nodes = tree.nodes.iter().filter(|node| node.bundle.contains(member));
            uses[*member] as usize == nodes.count()
                && function[self.block].instructions.contains(member)
        };
        // A vector cannot be loaded from narrower stores, or from parts of two, until they are in the cache.
        let stalls = |loads: &[Value]| {
            let cells = distance(function, self.stores[0], loads[0]);
            let is_fresh = |&load: &Value| {
                lone_stores.iter().any(|&store| self.aliases.relation(store, load) == Alias::Must)
            };
            cells.is_some_and(|cells| cells % loads.len() as i64 != 0) || loads.iter().any(is_fresh)
        };
        let is_good = |TreeNode { bundle, operands }: &TreeNode| match operands[..] {
            [] if are_neighbours(function, bundle) => bundle.iter().all(goes) && !stalls(bundle),
            [] => {
                bundle.iter().all(|&it| it == bundle[0])
                    || bundle.iter().all(|&it| function.as_constant(it).is_some())
            }
            _ => bundle.iter().all(goes),
        };
        let loads = |node: &TreeNode| are_neighbours(function, &node.bundle);
        tree.nodes.iter().all(is_good) && tree.nodes.iter().any(loads)
    }

    /// Whether nothing else minds if the run's loads, and then its stores, happen at its last store.
    fn can_wait(&self, tree: &Tree) -> bool {
        let all = &self.function[self.block].instructions;
        let end =
            all.iter().rposition(|it| self.stores.contains(it)).expect("they are in the block");
        let after =
            |access: Value| all[..=end].iter().copied().skip_while(move |&it| it != access).skip(1);
        let loads = tree
            .nodes
            .iter()
            .filter(|node| node.operands.is_empty() && are_neighbours(self.function, &node.bundle));
        let is_unchanged = |&load: &Value| {
            after(load)
                .all(|other| self.stores.contains(&other) || !self.aliases.may_write(other, load))
        };
        let is_unseen = |&store: &Value| {
            after(store).all(|other| {
                !self.aliases.may_write(other, store) && !self.aliases.may_read(other, store)
            })
        };
        loads.flat_map(|node| &node.bundle).all(is_unchanged) && self.stores.iter().all(is_unseen)
    }
}

fn pack(function: &mut Function, block: Block, stores: &[Value], tree: &Tree) {
    let mut all = std::mem::take(&mut function[block].instructions);
    let rest = all.split_off(
        all.iter().rposition(|it| stores.contains(it)).expect("they are in the block") + 1,
    );
    all.retain(|it| !stores.contains(it));
    function[block].instructions = all;
    let access = function.operands(stores[0])[1..].to_vec();
    let mut builder = Builder { location: function[stores[0]].location, function, block };
    let vector = tree.build(&mut builder);
    builder.store(vector, &access);
    rest.into_iter().for_each(|value| builder.keep(value));
}
