//! Statements that leave their target as it was. Each is a read and a write all the same.

use super::Generator;
use super::scalars::Type;

impl Generator {
    pub(super) fn identity(&mut self, target: &str, kind: Type) {
        let line = match self.below(8) {
            0 | 1 => format!("{target} = {target};"),
            2 => format!("{{ {kind} copy = {target}; {target} = copy; }}"),
            3 => format!("{target} = ({} ? {target} : {target});", self.condition(0)),
            4 => format!("if {} {target} = {target};", self.condition(0)),
            _ if kind.is_float() => format!("{target} {};", self.pick(&["*= 1", "/= 1", "-= 0"])),
            _ => {
                let update = self.pick(&["*= 1", "/= 1", "+= 0", "|= 0", "&= -1", "^= 0", ">>= 0"]);
                format!("{target} {update};")
            }
        };
        self.line(line);
    }
}
