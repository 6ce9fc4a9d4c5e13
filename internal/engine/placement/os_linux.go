package placement

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"unsafe"

	"golang.org/x/sys/unix"
)

// nodeMask is the kernel's bit set of NUMA nodes.
type nodeMask [16]uint64

const maskBits = 64 * len(nodeMask{})

var policyNames = []string{
	"default", "preferred", "bind", "interleave", "local", "preferred-many", "weighted-interleave",
}

// statusSet reads a list from a task's status file, and nothing if that is gone.
func statusSet(path, key string) Set {
	status, _ := os.ReadFile(path)
	if match := regexp.MustCompile(key + `:\s*(\S+)`).FindSubmatch(status); match != nil {
		return ParseSet(string(match[1]))
	}
	return nil
}

// CurrentLimits returns the calling thread's.
func CurrentLimits() Limits {
	const status = "/proc/thread-self/status"
	limits := Limits{
		CPUs: statusSet(status, "Cpus_allowed_list"), Memory: statusSet(status, "Mems_allowed_list"), Policy: "default",
	}
	var mode int32
	var mask nodeMask
	_, _, errno := unix.Syscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&mode)),
		uintptr(unsafe.Pointer(&mask)), uintptr(maskBits), 0, 0, 0)
	mode &= 0xff
	if errno == 0 && mode != 0 && int(mode) < len(policyNames) {
		var nodes Set
		for node := range maskBits {
			if mask[node/64]>>(node%64)&1 != 0 {
				nodes = append(nodes, node)
			}
		}
		limits.Policy = fmt.Sprintf("%s %v", policyNames[mode], nodes)
	}
	return limits
}

// Apply binds the calling thread, which must be locked to its goroutine.
func (b Binding) Apply() (err error) {
	if len(b.CPUs) > 0 {
		var cpus unix.CPUSet
		for _, cpu := range b.CPUs {
			cpus.Set(cpu)
		}
		err = os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinity(0, &cpus))
	}
	if len(b.Memory) > 0 {
		const bind = 2
		var mask nodeMask
		for _, node := range b.Memory {
			mask[node%maskBits/64] |= 1 << (node % 64)
		}
		_, _, errno := unix.Syscall(unix.SYS_SET_MEMPOLICY, bind, uintptr(unsafe.Pointer(&mask)), uintptr(maskBits))
		if errno != 0 {
			err = errors.Join(err, os.NewSyscallError("set_mempolicy", errno))
		}
	}
	return err
}

// restart replaces the process with itself, so that every thread inherits this one's binding.
func restart() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return os.NewSyscallError("exec", unix.Exec(program, os.Args, os.Environ()))
}

// PageNodes returns the nodes that hold a buffer's touched pages, or nothing if the kernel will not say.
func PageNodes(buffer []byte) (nodes Set) {
	var pages []uintptr
	for at := 0; at < len(buffer); at += os.Getpagesize() {
		pages = append(pages, uintptr(unsafe.Pointer(&buffer[at])))
	}
	status := make([]int32, len(pages))
	_, _, errno := unix.Syscall6(unix.SYS_MOVE_PAGES, 0, uintptr(len(pages)),
		uintptr(unsafe.Pointer(&pages[0])), 0, uintptr(unsafe.Pointer(&status[0])), 0)
	for _, node := range status {
		if errno == 0 && node >= 0 {
			nodes = nodes.Union(Set{int(node)})
		}
	}
	return nodes
}

// processCPUs returns every CPU that any thread of the process may run on.
func processCPUs() (cpus Set) {
	tasks, _ := filepath.Glob("/proc/self/task/*/status") // the pattern is valid
	for _, task := range tasks {
		cpus = cpus.Union(statusSet(task, "Cpus_allowed_list"))
	}
	return cpus
}
