// Package gpu tracks where each per-atom field is valid, and decides what to
// copy when observers, fixes and the device ask for it.
//
// Programs use [Strategy]. The tracker, and the functions that find and open devices,
// take internal types: they are exported only so that the rest of mdsync can reach them.
package gpu
