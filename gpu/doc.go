// Package gpu tracks where each per-atom field is valid, and decides what to
// copy when observers, fixes and the device ask for it.
//
// Programs use [Strategy]. The tracker takes internal types: it is
// exported only so that the rest of mdsync can reach it.
package gpu
