//! Memory as objects: the globals, the slots and allocations of the calls under way, and the heap.
//!
//! A pointer is an object and a position in it, so each access can be held to the rules that the
//! passes rely on. Objects also have addresses, laid out as in machine code, but those serve only
//! the simulated caches and the instruction `address`. The host is asked for memory as it is needed.

use std::ops::Range;

use loupec_ir::{FunctionId, GlobalId, Location, Module, Scalar, Value};
use loupec_system::Pages;
use rustc_hash::FxHashMap;

use super::heap::{self, Heap};
use super::violation::Misuse;
use crate::Failure;
use crate::runtime::{GlobalLayout, reserve};

/// The address of the first global.
pub(super) const GLOBALS_ADDRESS: u64 = 4096;

/// The regions of the host's memory: one for the globals, one that the small locals share as a
/// stack, and then one for each large local.
const GLOBALS: u32 = 0;
const SMALL: u32 = 1;
/// An object of the heap has its own bytes.
const HEAP: u32 = u32::MAX;
const LARGEST_SMALL: u64 = 1 << 16;

/// It takes two registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pointer {
    /// In elements from the object's start, and in bytes from `null`.
    pub position: u64,
    /// The object's index, and above that a serial number, which no later object there will have.
    pub key: u64,
}

impl Pointer {
    pub const NULL: Self = Self { position: 0, key: 0 };

    /// The key of what `element` yields if it counts in another type than the object's.
    const MISCOUNTED: u64 = 1 << 32;

    pub fn to_global(global: GlobalId) -> Self {
        Self { position: 0, key: u64::from(global.as_u32()) + 1 }
    }

    pub fn plus(self, elements: u64) -> Self {
        Self { position: self.position.wrapping_add(elements), ..self }
    }

    pub fn index(self) -> usize {
        self.key as u32 as usize
    }
}

/// What made an object.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Null,
    Global(GlobalId),
    /// A slot, an `allocate` or a `malloc`.
    Local(FunctionId, Value),
    Lock,
}

/// What a new local holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Zeros,
    /// Anything, since its function is known to write before it reads.
    Unseen,
    /// Nothing: it is an `uncleared` slot, whose reads must be watched.
    Nothing,
}

/// What a local is like.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub source: Source,
    pub element: Scalar,
    pub count: u64,
    pub contents: Contents,
}

#[derive(Clone, Copy)]
pub(super) struct Object {
    pub source: Source,
    pub element: Scalar,
    pub count: u64,
    pub address: u64,
    pub key: u64,
    /// The type of a load, and of a store, that needs no closer look. `void` lets none through.
    plain: [Scalar; 2],
    region: u32,
    start: usize,
}

impl Object {
    pub fn on_heap(
        source: Source,
        (element, count): (Scalar, u64),
        address: u64,
        key: u64,
    ) -> Self {
        let stored = if matches!(source, Source::Lock) { Scalar::Void } else { element };
        let plain = [element, stored];
        Self { source, element, count, address, key, plain, region: HEAP, start: 0 }
    }
}

pub(super) struct Memory {
    /// What `null` points to, the globals, and then the live locals, oldest first.
    objects: Vec<Object>,
    serial: u32,
    /// Those past the ones in use are kept for the next large locals.
    regions: Vec<Pages>,
    regions_in_use: usize,
    small_top: usize,
    /// Which elements have been written, for the `uncleared` slot at each index.
    written: FxHashMap<usize, Vec<bool>>,
    pub heap: Heap,
    /// A pointer is too wide for its cell. That only says whether it is `null`, and the rest is
    /// here, under the cell's address.
    pub stored_pointers: FxHashMap<u64, Pointer>,
}

impl Memory {
    pub fn new(module: &Module, layout: &GlobalLayout) -> Result<Self, Failure> {
        let mut regions = vec![reserve(layout.bytes)?, reserve(LARGEST_SMALL)?];
        layout.initialize(module, &mut regions[GLOBALS as usize]);
        let null = Object {
            source: Source::Null,
            element: Scalar::Void,
            count: 0,
            address: 0,
            key: 0,
            plain: [Scalar::Void; 2],
            region: GLOBALS,
            start: 0,
        };
        let globals = module.globals.iter().map(|(id, global)| Object {
            source: Source::Global(id),
            element: global.element,
            count: global.count(),
            address: GLOBALS_ADDRESS + layout.offsets[id],
            key: Pointer::to_global(id).key,
            plain: [global.element, if global.is_constant { Scalar::Void } else { global.element }],
            region: GLOBALS,
            start: layout.offsets[id] as usize,
        });
        Ok(Self {
            objects: [null].into_iter().chain(globals).collect(),
            serial: 0,
            regions_in_use: regions.len(),
            regions,
            small_top: 0,
            written: FxHashMap::default(),
            heap: Heap::default(),
            stored_pointers: FxHashMap::default(),
        })
    }

    /// The number of objects, which is the index of the next.
    #[inline]
    pub fn height(&self) -> usize {
        self.objects.len()
    }

    #[inline(always)]
    pub fn push(&mut self, local: Local, address: u64) -> Result<Pointer, Failure> {
        let Local { source, element, count, contents } = local;
        self.objects.try_reserve(1).map_err(|_| out_of_memory())?;
        let bytes = count * u64::from(element.bytes());
        let (region, start, is_zero) = match bytes <= LARGEST_SMALL {
            true => (SMALL, self.push_small(bytes as usize)?, false),
            false => (self.regions_in_use as u32, 0, self.push_large(bytes)?),
        };
        let mut plain = [element; 2];
        if contents == Contents::Zeros && !is_zero {
            self.regions[region as usize][start..][..bytes as usize].fill(0);
        } else if contents == Contents::Nothing {
            self.written.try_reserve(1).map_err(|_| out_of_memory())?;
            self.written.entry(self.objects.len()).or_default().clear();
            plain = [Scalar::Void; 2];
        }
        self.serial = self.serial.wrapping_add(1);
        let key = u64::from(self.serial) << 32 | self.objects.len() as u64;
        self.objects.push(Object { source, element, count, address, key, plain, region, start });
        Ok(Pointer { position: 0, key })
    }

    /// Returns the start of the new bytes.
    #[inline]
    fn push_small(&mut self, bytes: usize) -> Result<usize, Failure> {
        let (start, region) = (self.small_top, &mut self.regions[SMALL as usize]);
        if start + bytes > region.len() {
            let mut larger = reserve(2 * region.len() as u64)?;
            larger[..start].copy_from_slice(&region[..start]);
            *region = larger;
        }
        self.small_top += bytes;
        Ok(start)
    }

    /// Says whether the region is new, and so holds zeros.
    fn push_large(&mut self, bytes: u64) -> Result<bool, Failure> {
        let suits = |spare: &Pages| (bytes..=2 * bytes).contains(&(spare.len() as u64));
        let is_new = !self.regions.get(self.regions_in_use).is_some_and(suits);
        if is_new {
            self.regions.truncate(self.regions_in_use);
            self.regions.push(reserve(bytes)?);
        }
        self.regions_in_use += 1;
        Ok(is_new)
    }

    /// Frees the locals from this index on.
    #[inline]
    pub fn free_from(&mut self, index: usize) {
        while self.objects.len() > index {
            match self.objects.pop() {
                Some(Object { region: SMALL, start, .. }) => self.small_top = start,
                _ => self.regions_in_use -= 1,
            }
        }
    }

    /// The live object that `pointer` leads into, and its index.
    #[inline(always)]
    pub fn object(&self, pointer: Pointer) -> Result<(&Object, usize), Misuse> {
        match self.object_numbered(pointer.index()) {
            Some(object) if object.key == pointer.key => Ok((object, pointer.index())),
            _ if pointer.key == Pointer::MISCOUNTED => Err(Misuse::Miscounted),
            _ => Err(Misuse::Freed),
        }
    }

    #[inline(always)]
    fn object_numbered(&self, index: usize) -> Option<&Object> {
        self.objects.get(index).or_else(|| self.heap.objects.get(index ^ heap::FIRST_INDEX))
    }

    /// The bytes of the object at `index`, and perhaps more.
    #[inline(always)]
    fn bytes(&mut self, index: usize, region: u32, start: usize) -> &mut [u8] {
        match self.regions.get_mut(region as usize) {
            Some(region) => &mut region[start..],
            None => &mut self.heap.bytes[index - heap::FIRST_INDEX],
        }
    }

    /// The live object that holds `address`.
    pub fn object_at(&self, address: u64) -> Option<&Object> {
        self.objects.iter().chain(&self.heap.objects).find(|object| {
            address.wrapping_sub(object.address) < object.count * u64::from(object.element.bytes())
        })
    }

    /// What `element` makes of a pointer. It cannot fail, since passes compute it speculatively.
    #[inline]
    pub fn element(&self, base: Pointer, index: u64, counted: Scalar) -> Pointer {
        match self.object(base) {
            Ok((_, 0)) => base.plus(index.wrapping_mul(counted.bytes().into())),
            Ok((object, _)) if object.element != counted => {
                Pointer { key: Pointer::MISCOUNTED, ..base }
            }
            _ => base.plus(index),
        }
    }

    /// What has been freed lies nowhere, like `null`.
    pub fn address(&self, pointer: Pointer) -> u64 {
        self.object(pointer).map_or(0, |(object, _)| {
            let offset = pointer.position.wrapping_mul(object.element.bytes().max(1).into());
            object.address.wrapping_add(offset)
        })
    }

    /// The address of one element and the bytes from there on, if the access is plainly right.
    #[inline(always)]
    pub fn plain_access(
        &mut self,
        pointer: Pointer,
        scalar: Scalar,
        bytes: u8,
        is_write: bool,
    ) -> Option<(u64, &mut [u8])> {
        let object = self.object_numbered(pointer.index())?;
        let is_plain = object.key == pointer.key
            && object.plain[usize::from(is_write)] == scalar
            && pointer.position < object.count;
        if !is_plain {
            return None;
        }
        let offset = pointer.position * u64::from(bytes);
        let Object { address, region, start, .. } = *object;
        Some((address + offset, &mut self.bytes(pointer.index(), region, start)[offset as usize..]))
    }

    /// The address and the bytes of `count` elements, or the rule that the access breaks.
    pub fn access(
        &mut self,
        pointer: Pointer,
        scalar: Scalar,
        count: u64,
        is_write: bool,
    ) -> Result<(u64, &mut [u8]), Misuse> {
        let (&object, index) = self.object(pointer)?;
        let first = pointer.position;
        if index == 0 {
            return Err(Misuse::Null);
        } else if object.element != scalar {
            return Err(Misuse::Type(object, scalar));
        } else if first.checked_add(count).is_none_or(|end| end > object.count) {
            return Err(Misuse::Outside(object, first as i64, count as i64));
        }
        let (first, end) = (first as usize, (first + count) as usize);
        match object.source {
            _ if object.plain[usize::from(is_write)] == scalar => {}
            Source::Local(..) => self.watch(index, first..end, is_write)?,
            _ => return Err(Misuse::Constant(object)),
        }
        let width = scalar.bytes() as usize;
        let bytes = self.bytes(index, object.region, object.start);
        Ok((object.address + (first * width) as u64, &mut bytes[first * width..end * width]))
    }

    /// Notes a write to an `uncleared` slot, or sees that a read follows one.
    fn watch(&mut self, index: usize, range: Range<usize>, is_write: bool) -> Result<(), Misuse> {
        let written = self.written.get_mut(&index).expect("it was pushed as `uncleared`");
        if is_write {
            let more = range.end.saturating_sub(written.len());
            written.try_reserve(more).map_err(|_| Misuse::Refused)?;
            written.resize(written.len() + more, false);
            written[range].fill(true);
        } else if written.get(range.clone()).is_none_or(|flags| flags.contains(&false)) {
            return Err(Misuse::Unwritten(self.objects[index], range.start));
        }
        Ok(())
    }
}

/// The failure of the interpreter's own tables to grow.
#[cold]
pub(super) fn out_of_memory() -> Failure {
    let message = "the memory is exhausted: there is no room to record another array";
    Failure::Limit(message.into(), Location::UNKNOWN)
}
