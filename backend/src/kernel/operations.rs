//! The instructions that can be selected: what each does with its operands, and its bytes.
//!
//! The codes are those of Intel's "64 and IA-32 Architectures Software Developer's Manual", volume 2.
//! `0x66_0F38_18` is the prefix `66`, the opcode map `0F38` and the opcode `18`; `/ 5` is a digit
//! that extends the opcode; and `W` sets that bit, which otherwise says that operands have 64 bits.

#![allow(
    clippy::unusual_byte_groupings,
    clippy::mistyped_literal_suffixes,
    reason = "the groups are the fields of a code"
)]

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    Write,
    /// It reads it and then writes it, as a two-address instruction does.
    Modify,
}

/// Where an operand goes in the instruction's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    /// A register, in the `reg` field of the ModR/M byte.
    Reg,
    /// A register or memory, in the `r/m` field.
    Rm,
    /// The same field, where memory is not allowed.
    RmRegister,
    /// A register, in the VEX prefix.
    Vvvv,
    /// A register, in the upper half of a last byte.
    LastByte,
    /// A register or a condition, added to the opcode.
    InOpcode,
    /// A constant of 8, 32 or 64 bits.
    Byte,
    Doubleword,
    Quadword,
    /// The distance to a label.
    Distance,
    /// Nowhere: the opcode implies this physical register.
    Implicit,
    /// Not encoded as it is, so it may be anything.
    Anywhere,
}

impl Field {
    pub fn takes_constant(self) -> bool {
        matches!(self, Byte | Doubleword | Quadword | InOpcode | Anywhere)
    }
}

use Field::*;
use Role::*;

/// The operands of an instruction, the destination first. The last may be repeated or left out.
type Form = &'static [(Field, Role)];

const LOAD: Form = &[(Reg, Write), (Rm, Read), (Byte, Read)];
const STORE: Form = &[(Rm, Write), (Reg, Read), (Byte, Read)];
const UPDATE: Form = &[(Reg, Modify), (Rm, Read), (InOpcode, Read)];
const COMPARE: Form = &[(Reg, Read), (Rm, Read)];
const THREE_ADDRESS: Form = &[(Reg, Write), (Vvvv, Read), (Rm, Read), (Byte, Read)];

macro_rules! operations {
    ($($scheme:ident $form:expr => {
        $($name:ident $code:literal $(/ $digit:literal)? $($wide:ident)?,)+
    })+) => {
        /// One way to encode an instruction. The first word of its name is its mnemonic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Operation {
            $($($name,)+)+
        }

        impl Operation {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$($(Self::$name,)+)+];
        }

        static ENCODINGS: &[Encoding] = &[$($(Encoding {
            scheme: Scheme::$scheme,
            form: $form,
            code: $code,
            digit: 0 $(+ $digit)?,
            is_wide: !concat!($(stringify!($wide))?).is_empty(),
        },)+)+];
    };
}

/// How the bytes before the opcode are formed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scheme {
    /// Not at all: the instruction becomes others first.
    Pseudo,
    /// An optional prefix, and a REX byte if need be.
    Legacy,
    /// The same, but always with REX, without which some numbers would mean `ah` and its like.
    LegacyByte,
    /// The VEX prefix of AVX, which has room for a third operand and for the vector's width.
    Vex,
}

pub(super) struct Encoding {
    pub scheme: Scheme,
    form: Form,
    pub code: u32,
    pub digit: u8,
    pub is_wide: bool,
}

operations! {
    // `Copy` moves a register or a constant. `Fail` takes a condition, a helper of the run time, a
    // word for it, and values that it shows; the helper does not return.
    Pseudo &[(Reg, Write), (Anywhere, Read)] => { Copy 0, }
    Pseudo &[(Anywhere, Read)] => { Fail 0, }

    // Control. A jump's further operands are the arguments for its target's parameters.
    Legacy &[(Distance, Read), (Anywhere, Read)] => { Jmp 0xE9, }
    Legacy &[(Distance, Read), (InOpcode, Read)] => { J 0x0F_80, }
    Legacy &[(Implicit, Read)] => { Ret 0xC3, }
    Legacy &[(Rm, Read)] => { Call 0xFF / 2, Push 0xFF / 6, }
    Legacy &[(Rm, Write)] => { Pop 0x8F, }

    // Integers.
    Legacy LOAD => {
        Mov 0x8B, Lea 0x8D, Lzcnt 0xF3_0F_BD, Popcnt 0xF3_0F_B8,
        MovzxWord 0x0F_B7, MovsxWord 0x0F_BF, Movsxd 0x63,
    }
    LegacyByte LOAD => { MovzxByte 0x0F_B6, MovsxByte 0x0F_BE, }
    Legacy STORE => { MovStore 0x89, MovStoreWord 0x66_00_89, }
    LegacyByte STORE => { MovStoreByte 0x88, }
    Legacy &[(Rm, Write), (Doubleword, Read)] => { MovImmediate 0xC7, }
    Legacy &[(InOpcode, Write), (Quadword, Read)] => { MovLong 0xB8, }
    Legacy &[(Reg, Write), (RmRegister, Write)] => { XorItself 0x33, }
    Legacy UPDATE => { Add 0x03, Or 0x0B, And 0x23, Sub 0x2B, Xor 0x33, Imul 0x0F_AF, Cmov 0x0F_40, }
    Legacy &[(Rm, Modify), (Doubleword, Read)] => {
        AddImmediate 0x81, OrImmediate 0x81 / 1, AndImmediate 0x81 / 4, SubImmediate 0x81 / 5,
        XorImmediate 0x81 / 6,
    }
    Legacy &[(Reg, Write), (Rm, Read), (Doubleword, Read)] => { ImulImmediate 0x69, }
    Legacy &[(Rm, Modify), (Byte, Read)] => {
        Not 0xF7 / 2, Neg 0xF7 / 3, Shl 0xC1 / 4, Shr 0xC1 / 5, Sar 0xC1 / 7,
    }
    Vex &[(Reg, Write), (Rm, Read), (Vvvv, Read)] => {
        Shlx 0x66_0F38_F7, Shrx 0xF2_0F38_F7, Sarx 0xF3_0F38_F7,
    }
    Vex THREE_ADDRESS => { Pdep 0xF2_0F38_F5, Pext 0xF3_0F38_F5, }
    Legacy &[(Rm, Read), (Implicit, Modify), (Implicit, Write)] => { Mul 0xF7 / 4, ImulWide 0xF7 / 5, }
    Legacy &[(Rm, Read), (Implicit, Modify)] => { Div 0xF7 / 6, Idiv 0xF7 / 7, }
    Legacy COMPARE => { Cmp 0x3B, Test 0x85, }
    Legacy &[(Rm, Read), (Doubleword, Read)] => { CmpImmediate 0x81 / 7, }
    LegacyByte &[(Rm, Modify), (InOpcode, Read)] => { Set 0x0F_90, }
    // With the prefix `rep`, this stores `al` in the `rcx` bytes at `rdi`.
    Legacy &[(Implicit, Read), (Implicit, Modify)] => { Stosb 0xF3_00_AA, }

    // Moves of floats and vectors. `Vmovss` and `Vmovsd` are only for memory.
    Vex LOAD => {
        Vmovups 0x0F_10, Vmovss 0xF3_0F_10, Vmovsd 0xF2_0F_10, Vmovd 0x66_0F_6E, Vmovq 0x66_0F_6E W,
    }
    Vex STORE => {
        VmovupsStore 0x0F_11, VmovssStore 0xF3_0F_11, VmovsdStore 0xF2_0F_11,
        VmovdStore 0x66_0F_7E, VmovqStore 0x66_0F_7E W,
    }
    Vex THREE_ADDRESS => { Vpmaskmovd 0x66_0F38_8C, Vpmaskmovq 0x66_0F38_8C W, }
    Vex &[(Rm, Write), (Vvvv, Read), (Reg, Read)] => {
        VpmaskmovdStore 0x66_0F38_8E, VpmaskmovqStore 0x66_0F38_8E W,
    }
    // A gather fills the lanes that its mask names, and clears the mask.
    Vex &[(Reg, Modify), (Rm, Read), (Vvvv, Modify)] => {
        Vpgatherdd 0x66_0F38_90, Vpgatherdq 0x66_0F38_90 W,
        Vpgatherqd 0x66_0F38_91, Vpgatherqq 0x66_0F38_91 W,
    }
    Vex &[] => { Vzeroupper 0x0F_77, }

    // Floats: packed or scalar, in single or double precision.
    Vex THREE_ADDRESS => {
        Vaddps 0x0F_58, Vaddpd 0x66_0F_58, Vaddss 0xF3_0F_58, Vaddsd 0xF2_0F_58,
        Vmulps 0x0F_59, Vmulpd 0x66_0F_59, Vmulss 0xF3_0F_59, Vmulsd 0xF2_0F_59,
        Vsubps 0x0F_5C, Vsubpd 0x66_0F_5C, Vsubss 0xF3_0F_5C, Vsubsd 0xF2_0F_5C,
        Vminps 0x0F_5D, Vminpd 0x66_0F_5D, Vminss 0xF3_0F_5D, Vminsd 0xF2_0F_5D,
        Vdivps 0x0F_5E, Vdivpd 0x66_0F_5E, Vdivss 0xF3_0F_5E, Vdivsd 0xF2_0F_5E,
        Vmaxps 0x0F_5F, Vmaxpd 0x66_0F_5F, Vmaxss 0xF3_0F_5F, Vmaxsd 0xF2_0F_5F,
        Vcmpps 0x0F_C2, Vcmppd 0x66_0F_C2, Vcmpss 0xF3_0F_C2, Vcmpsd 0xF2_0F_C2,
        Vsqrtss 0xF3_0F_51, Vsqrtsd 0xF2_0F_51, Vroundss 0x66_0F3A_0A, Vroundsd 0x66_0F3A_0B,
        Vandps 0x0F_54, Vxorps 0x0F_57,
    }
    Vex LOAD => { Vsqrtps 0x0F_51, Vsqrtpd 0x66_0F_51, Vroundps 0x66_0F3A_08, Vroundpd 0x66_0F3A_09, }
    Vex &[(Reg, Modify), (Vvvv, Read), (Rm, Read)] => {
        Vfmadd231ps 0x66_0F38_B8, Vfmadd231pd 0x66_0F38_B8 W,
        Vfmadd231ss 0x66_0F38_B9, Vfmadd231sd 0x66_0F38_B9 W,
    }
    Vex COMPARE => { Vucomiss 0x0F_2E, Vucomisd 0x66_0F_2E, }

    // Vectors of integers: bytes, words, doublewords or quadwords.
    Vex THREE_ADDRESS => {
        Vpaddb 0x66_0F_FC, Vpaddw 0x66_0F_FD, Vpaddd 0x66_0F_FE, Vpaddq 0x66_0F_D4,
        Vpsubb 0x66_0F_F8, Vpsubw 0x66_0F_F9, Vpsubd 0x66_0F_FA, Vpsubq 0x66_0F_FB,
        Vpcmpeqb 0x66_0F_74, Vpcmpeqw 0x66_0F_75, Vpcmpeqd 0x66_0F_76, Vpcmpeqq 0x66_0F38_29,
        Vpcmpgtb 0x66_0F_64, Vpcmpgtw 0x66_0F_65, Vpcmpgtd 0x66_0F_66, Vpcmpgtq 0x66_0F38_37,
        Vpminsb 0x66_0F38_38, Vpminsw 0x66_0F_EA, Vpminsd 0x66_0F38_39,
        Vpmaxsb 0x66_0F38_3C, Vpmaxsw 0x66_0F_EE, Vpmaxsd 0x66_0F38_3D,
        Vpminub 0x66_0F_DA, Vpminuw 0x66_0F38_3A, Vpminud 0x66_0F38_3B,
        Vpmaxub 0x66_0F_DE, Vpmaxuw 0x66_0F38_3E, Vpmaxud 0x66_0F38_3F,
        Vpmullw 0x66_0F_D5, Vpmulld 0x66_0F38_40, Vpmulhw 0x66_0F_E5, Vpmulhuw 0x66_0F_E4,
        Vpmuldq 0x66_0F38_28, Vpmuludq 0x66_0F_F4, Vpmaddwd 0x66_0F_F5, Vpsadbw 0x66_0F_F6,
        Vpaddsb 0x66_0F_EC, Vpaddsw 0x66_0F_ED, Vpaddusb 0x66_0F_DC, Vpaddusw 0x66_0F_DD,
        Vpsubsb 0x66_0F_E8, Vpsubsw 0x66_0F_E9, Vpsubusb 0x66_0F_D8, Vpsubusw 0x66_0F_D9,
        Vpavgb 0x66_0F_E0, Vpavgw 0x66_0F_E3,
        Vpand 0x66_0F_DB, Vpor 0x66_0F_EB, Vpxor 0x66_0F_EF,
        Vpsllvd 0x66_0F38_47, Vpsllvq 0x66_0F38_47 W, Vpsrlvd 0x66_0F38_45, Vpsrlvq 0x66_0F38_45 W,
        Vpsravd 0x66_0F38_46,
    }
    Vex LOAD => { Vpabsb 0x66_0F38_1C, Vpabsw 0x66_0F38_1D, Vpabsd 0x66_0F38_1E, }
    Vex &[(Vvvv, Write), (RmRegister, Read), (Byte, Read)] => {
        Vpsllw 0x66_0F_71 / 6, Vpslld 0x66_0F_72 / 6, Vpsllq 0x66_0F_73 / 6,
        Vpsrlw 0x66_0F_71 / 2, Vpsrld 0x66_0F_72 / 2, Vpsrlq 0x66_0F_73 / 2,
        Vpsraw 0x66_0F_71 / 4, Vpsrad 0x66_0F_72 / 4, Vpsrldq 0x66_0F_73 / 3,
    }
    Vex &[(Reg, Write), (Vvvv, Read), (Rm, Read), (LastByte, Read)] => {
        Vblendvps 0x66_0F3A_4A, Vblendvpd 0x66_0F3A_4B, Vpblendvb 0x66_0F3A_4C,
    }

    // Conversions.
    Vex LOAD => {
        Vpmovsxbw 0x66_0F38_20, Vpmovsxbd 0x66_0F38_21, Vpmovsxbq 0x66_0F38_22,
        Vpmovsxwd 0x66_0F38_23, Vpmovsxwq 0x66_0F38_24, Vpmovsxdq 0x66_0F38_25,
        Vpmovzxbw 0x66_0F38_30, Vpmovzxbd 0x66_0F38_31, Vpmovzxbq 0x66_0F38_32,
        Vpmovzxwd 0x66_0F38_33, Vpmovzxwq 0x66_0F38_34, Vpmovzxdq 0x66_0F38_35,
        Vcvtdq2ps 0x0F_5B, Vcvtdq2pd 0xF3_0F_E6, Vcvttps2dq 0xF3_0F_5B, Vcvttpd2dq 0x66_0F_E6,
        Vcvtps2pd 0x0F_5A, Vcvtpd2ps 0x66_0F_5A, Vcvttsd2si 0xF2_0F_2C W,
    }
    Vex THREE_ADDRESS => {
        Vcvtss2sd 0xF3_0F_5A, Vcvtsd2ss 0xF2_0F_5A, Vcvtsi2ss 0xF3_0F_2A W, Vcvtsi2sd 0xF2_0F_2A W,
        Vpacksswb 0x66_0F_63, Vpackssdw 0x66_0F_6B, Vpackuswb 0x66_0F_67, Vpackusdw 0x66_0F38_2B,
    }

    // Shuffles. `Vmovhps` is only for memory.
    Vex LOAD => {
        Vpbroadcastb 0x66_0F38_78, Vpbroadcastw 0x66_0F38_79, Vpbroadcastd 0x66_0F38_58,
        Vpbroadcastq 0x66_0F38_59, Vpermq 0x66_0F3A_00 W,
    }
    Vex THREE_ADDRESS => {
        Vpunpcklbw 0x66_0F_60, Vpunpcklwd 0x66_0F_61, Vinsertps 0x66_0F3A_21, Vpunpcklqdq 0x66_0F_6C,
        Vmovhps 0x0F_16, Vinserti128 0x66_0F3A_38,
        Vpshufb 0x66_0F38_00, Vshufps 0x0F_C6, Vpblendd 0x66_0F3A_02,
        Vperm2i128 0x66_0F3A_46, Vpermd 0x66_0F38_36,
    }
    // The highest bit of each byte or doubleword, in a general register.
    Vex &[(Reg, Write), (RmRegister, Read)] => { Vpmovmskb 0x66_0F_D7, Vmovmskps 0x0F_50, }
    Vex STORE => { Vextracti128 0x66_0F3A_39, }
}

impl Operation {
    pub fn encoding(self) -> &'static Encoding {
        &ENCODINGS[self as usize]
    }

    /// The field and the role of the operand at `position`.
    pub fn operand(self, position: usize) -> (Field, Role) {
        let form = self.encoding().form;
        form[position.min(form.len() - 1)]
    }

    pub fn mnemonic(self) -> String {
        let name = format!("{self:?}");
        let end = name[1..].find(char::is_uppercase).map_or(name.len(), |rest| rest + 1);
        name[..end].to_lowercase()
    }
}

/// What the flags say of the last comparison, with the number that is added to an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    Below = 2,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Less = 12,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

/// Each condition beside its opposite, with the letters that end a mnemonic such as `jle`.
const CONDITIONS: [[(Condition, &str); 2]; 6] = {
    use Condition::*;
    [
        [(Below, "b"), (AboveOrEqual, "ae")],
        [(Equal, "e"), (NotEqual, "ne")],
        [(BelowOrEqual, "be"), (Above, "a")],
        [(Sign, "s"), (NoSign, "ns")],
        [(Less, "l"), (GreaterOrEqual, "ge")],
        [(LessOrEqual, "le"), (Greater, "g")],
    ]
};

impl Condition {
    pub fn negated(self) -> Self {
        CONDITIONS.as_flattened()[self.position() ^ 1].0
    }

    pub fn letters(self) -> &'static str {
        CONDITIONS.as_flattened()[self.position()].1
    }

    fn position(self) -> usize {
        CONDITIONS.as_flattened().iter().position(|entry| entry.0 == self).expect("all are listed")
    }
}
