//! Hosts with limits: little address space, no executable memory, old processors.
