//! The functions that machine code calls for what it cannot do in line.
//!
//! The unsafe ones share one contract: only code that one of the back ends made may
//! call them, during a run, and it passes the sites and pointers that they describe.

use std::sync::PoisonError;
use std::{ptr, slice};

use loupec_ir::{Function, FunctionId, Opcode, Scalar, meaning};

use super::pool::Work;
use super::worker::Worker;
use crate::Failure;
use crate::failure::Stop;
use crate::runtime::large_slots;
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

/// A function with C's calling convention that calls one of Rust's math functions.
macro_rules! math {
    ($ty:ty, $function:path, $($operand:ident),+) => {{
        extern "C" fn call($($operand: $ty),+) -> $ty {
            $function($($operand),+)
        }
        call
    }};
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
    RoundF32 = "roundf" math!(f32, f32::round, x),
    RoundF64 = "round" math!(f64, f64::round, x),
    ExpF32 = "expf" math!(f32, f32::exp, x),
    ExpF64 = "exp" math!(f64, f64::exp, x),
    LogF32 = "logf" math!(f32, f32::ln, x),
    LogF64 = "log" math!(f64, f64::ln, x),
    SinF32 = "sinf" math!(f32, f32::sin, x),
    SinF64 = "sin" math!(f64, f64::sin, x),
    CosF32 = "cosf" math!(f32, f32::cos, x),
    CosF64 = "cos" math!(f64, f64::cos, x),
    FmodF32 = "fmodf" math!(f32, std::ops::Rem::rem, x, y),
    FmodF64 = "fmod" math!(f64, std::ops::Rem::rem, x, y),
    PowF32 = "powf" math!(f32, f32::powf, x, y),
    PowF64 = "pow" math!(f64, f64::powf, x, y),
    FmaF32 = "fmaf" fused_multiply_add,
    FmaF64 = "fma" math!(f64, f64::mul_add, x, y, z),
}

impl Helper {
    /// The function that computes an operation that [is a library call](Opcode::is_library_call).
    pub fn for_math(opcode: Opcode, scalar: Scalar) -> Self {
        let (single, double) = match opcode {
            Opcode::Round => (Self::RoundF32, Self::RoundF64),
            Opcode::Exponential => (Self::ExpF32, Self::ExpF64),
            Opcode::Logarithm => (Self::LogF32, Self::LogF64),
            Opcode::Sine => (Self::SinF32, Self::SinF64),
            Opcode::Cosine => (Self::CosF32, Self::CosF64),
            Opcode::FloatRemainder => (Self::FmodF32, Self::FmodF64),
            Opcode::Power => (Self::PowF32, Self::PowF64),
            _ => unreachable!("{opcode:?} is not a library call"),
        };
        if scalar == Scalar::F32 { single } else { double }
    }
}

/// Cranelift calls this on a processor without the instruction.
extern "C" fn fused_multiply_add(x: f32, y: f32, z: f32) -> f32 {
    let [x, y, z] = [x, y, z].map(|operand| operand.to_bits().into());
    f32::from_bits(meaning::fused_multiply_add(Scalar::F32, x, y, z) as u32)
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

/// `operands` has a word for each operand of the instruction.
unsafe extern "C" fn input_output(site: Site, operands: *const u64) -> u64 {
    let store = |address: u64, scalar: Scalar, bits: u64| {
        let target = ptr::with_exposed_provenance_mut(address as usize);
        unsafe {
            ptr::copy_nonoverlapping(bits.to_le_bytes().as_ptr(), target, scalar.bytes() as usize)
        }
    };
    let perform = |worker: &Worker| {
        let function = &worker.run.module.functions[site.function()];
        let (opcode, values) = function.operation(site.value()).expect("a site is an instruction");
        let operands = unsafe { slice::from_raw_parts(operands, values.len()) };
        let mut console = worker.run.console.lock().unwrap_or_else(PoisonError::into_inner);
        console.perform(opcode, operands, store)
    };
    unsafe { Worker::serve(perform) }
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
        let location = || worker.run.module.functions[site.function()][site.value()].location;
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
