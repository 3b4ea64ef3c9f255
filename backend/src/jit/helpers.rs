//! The functions that machine code calls for what it cannot do in line.
//!
//! The unsafe ones share one contract: only code that one of the back ends made may
//! call them, during a run, and it passes the sites and pointers that they describe.

use std::sync::PoisonError;
use std::{ptr, slice};

use loupec_ir::{Function, FunctionId, Location, Scalar, meaning};

use super::heap::{Heap, Lock};
use super::pool::Work;
use super::worker::Worker;
use crate::Failure;
use crate::failure::Stop;
use crate::runtime::{Budget, Cells, Operands, large_slots};
use crate::site::{Poll, Site};

macro_rules! helpers {
    ($($variant:ident = $name:literal $function:expr,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Helper {
            $($variant,)+
        }

        impl Helper {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            pub fn address(self) -> *const u8 {
                match self {
                    $(Self::$variant => $function as *const u8,)+
                }
            }
        }
    };
}

helpers! {
    CheckFailed = "check_failed" check_failed,
    StackExhausted = "stack_exhausted" stack_exhausted,
    TimeIsUp = "time_is_up" time_is_up,
    Unreachable = "unreachable" reached_unreachable,
    InputOutput = "input_output" input_output,
    ReserveSlots = "reserve_slots" reserve_slots,
    Allocate = "allocate" allocate,
    Release = "release" release,
    Zero = "zero" zero,
    Parallel = "parallel" parallel,
    Reserve = "reserve" reserve,
    Malloc = "malloc" malloc,
    Free = "free" free,
    FmaF32 = "fmaf" fused_multiply_add_singles,
    FmaF64 = "fma" fused_multiply_add_doubles,
}

/// Cranelift calls these two on a processor without the instruction.
extern "C" fn fused_multiply_add_singles(x: f32, y: f32, z: f32) -> f32 {
    let [x, y, z] = [x, y, z].map(|operand| operand.to_bits().into());
    f32::from_bits(meaning::fused_multiply_add(Scalar::F32, x, y, z) as u32)
}

extern "C" fn fused_multiply_add_doubles(x: f64, y: f64, z: f64) -> f64 {
    x.mul_add(y, z)
}

fn location(worker: &Worker, site: Site) -> Location {
    worker.run.module.functions[site.function()][site.value()].location
}

fn function_numbered<'a>(worker: &Worker<'_, 'a>, number: u64) -> &'a Function {
    &worker.run.module.functions[FunctionId::from_u32(number as u32)]
}

/// Stops the program.
unsafe fn fail(failure: impl FnOnce(&Worker) -> Failure) {
    // SAFETY: see the module's contract, here and below.
    unsafe { Worker::serve(|worker| Err(failure(worker).into())) }
}

/// `passed` has a word for each of the check's integer operands that is not a constant.
unsafe extern "C" fn check_failed(site: Site, passed: *const u64) {
    let describe = |worker: &Worker| {
        let (module, mut passed) =
            (worker.run.module, (0..).map(|index| unsafe { passed.add(index).read() }));
        let function = &module.functions[site.function()];
        let value = |&operand| match function.as_constant(operand) {
            Some(constant) => Some(constant.bits()),
            None => {
                let scalar = Some(function.type_of(operand).scalar).filter(|it| it.is_integer())?;
                Some(passed.next()? & scalar.mask())
            }
        };
        let values: Vec<_> = function.operands(site.value()).iter().map_while(value).collect();
        Failure::of_check(module, function, site.value(), &values)
    };
    unsafe { fail(describe) }
}

unsafe extern "C" fn stack_exhausted(function: u64) {
    unsafe { fail(|worker| Failure::stack_exhausted(function_numbered(worker, function))) }
}

unsafe extern "C" fn reached_unreachable(function: u64) {
    unsafe { fail(|worker| Failure::unreachable(function_numbered(worker, function))) }
}

unsafe extern "C" fn time_is_up(poll: Poll) {
    unsafe { fail(|worker| worker.run.deadline.failure(poll.location())) }
}

/// The process's memory, in which the word for a pointer is its address.
struct Addresses;

impl Cells for Addresses {
    fn load_byte(&mut self, pointer: u64, index: u64) -> Result<u8, Failure> {
        Ok(unsafe { ptr::with_exposed_provenance::<u8>((pointer + index) as usize).read() })
    }

    fn store(
        &mut self,
        pointer: u64,
        index: u64,
        scalar: Scalar,
        bits: u64,
    ) -> Result<(), Failure> {
        let width = scalar.bytes() as usize;
        let target = ptr::with_exposed_provenance_mut(pointer as usize + index as usize * width);
        unsafe { ptr::copy_nonoverlapping(bits.to_le_bytes().as_ptr(), target, width) };
        Ok(())
    }
}

/// `words` has one for each operand of the instruction.
unsafe extern "C" fn input_output(site: Site, words: *const u64) -> u64 {
    let perform = |worker: &Worker| {
        let function = &worker.run.module.functions[site.function()];
        let (opcode, values) = function.operation(site.value()).expect("a site is an instruction");
        let words = unsafe { slice::from_raw_parts(words, values.len()) };
        let mut operands = Operands { function, values, words, cells: &mut Addresses };
        let mut console = worker.run.console.lock().unwrap_or_else(PoisonError::into_inner);
        console.perform(opcode, &mut operands).map_err(|stop| stop.at(location(worker, site)))
    };
    unsafe { Worker::serve(perform) }
}

unsafe fn on_heap<T>(site: Site, work: impl FnOnce(&mut Heap, &Budget) -> Result<T, Failure>) -> T {
    let serve = |worker: &Worker| {
        let mut heap = worker.run.heap.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(work(&mut heap, &worker.run.budget).map_err(|it| it.at(location(worker, site)))?)
    };
    unsafe { Worker::serve(serve) }
}

unsafe extern "C" fn reserve(site: Site, bytes: u64) -> *const u64 {
    unsafe { on_heap(site, |heap, budget| Ok(heap.reserve(bytes, budget))) }
}

unsafe extern "C" fn malloc(
    site: Site,
    count: u64,
    lock: *mut Lock,
    element_bytes: u64,
) -> *mut u8 {
    unsafe { on_heap(site, |heap, _| heap.allocate(count.saturating_mul(element_bytes), lock)) }
}

unsafe extern "C" fn free(site: Site, lock: *mut Lock, first: *mut u8) {
    unsafe { on_heap(site, |heap, budget| heap.free(lock, first, budget)) }
}

unsafe extern "C" fn reserve_slots(function: u64, bytes: u64) -> *mut u8 {
    let reserve = |worker: &Worker| {
        let location = || large_slots(function_numbered(worker, function)).location;
        Ok(worker.allocate(bytes, location)?.0)
    };
    unsafe { Worker::serve(reserve) }
}

unsafe extern "C" fn allocate(site: Site, count: u64, element_bytes: u64) -> *mut u8 {
    let allocate = |worker: &Worker| {
        let location = || location(worker, site);
        let (address, stale) = worker.allocate(count.saturating_mul(element_bytes), location)?;
        unsafe { address.write_bytes(0, stale) };
        Ok(address)
    };
    unsafe { Worker::serve(allocate) }
}

unsafe extern "C" fn release(address: *mut u8) {
    let release = |worker: &Worker| {
        worker.release(address);
        Ok::<_, Stop>(())
    };
    unsafe { Worker::serve(release) }
}

unsafe extern "C" fn zero(address: *mut u8, bytes: usize) {
    unsafe { address.write_bytes(0, bytes) }
}

unsafe extern "C" fn parallel(code: usize, count: i64, arguments: u64) {
    let work = Work { code, arguments, count: count.max(0) as u64 };
    unsafe { Worker::serve(|worker| worker.parallel(work)) }
}
