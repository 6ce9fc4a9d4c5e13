// Package placement decides and reports where a rank runs: its CPUs, memory and GPU.
package placement

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mdsync/mdsync/internal/engine/device"
)

// Set is a sorted set of CPU or NUMA node numbers.
type Set []int

// ParseSet reads the kernel's list format, such as 0-3,8.
func ParseSet(text string) (set Set) {
	for part := range strings.SplitSeq(strings.TrimSpace(text), ",") {
		first, last, _ := strings.Cut(part, "-")
		lo, errLo := strconv.Atoi(first)
		hi, errHi := strconv.Atoi(cmp.Or(last, first))
		for k := lo; errLo == nil && errHi == nil && k <= min(hi, 1<<16); k++ {
			set = append(set, k)
		}
	}
	return set
}

func (s Set) String() string {
	var parts []string
	for first := 0; first < len(s); {
		last := first
		for last+1 < len(s) && s[last+1] == s[last]+1 {
			last++
		}
		parts = append(parts, strconv.Itoa(s[first]))
		if last > first {
			parts[len(parts)-1] += fmt.Sprint("-", s[last])
		}
		first = last + 1
	}
	return strings.Join(parts, ",")
}

// MarshalText and UnmarshalText keep the list format in JSON.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s *Set) UnmarshalText(text []byte) error {
	*s = ParseSet(string(text))
	return nil
}

// Intersect returns the members that are also in other.
func (s Set) Intersect(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(k int) bool { return !slices.Contains(other, k) })
}

// Union returns the members of either.
func (s Set) Union(other Set) Set {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, other))))
}

// Node is a NUMA node. One with no CPUs may be a GPU's memory.
type Node struct {
	ID        int
	CPUs      Set
	distances map[int]int
}

// Topology is a host's NUMA nodes. It is empty where the system does not describe any.
type Topology struct {
	Nodes []Node
	sysfs fs.FS
}

// Host reads this host's topology, from /sys or from the copy that MDSYNC_SYSFS names.
func Host() Topology { return ReadTopology(os.DirFS(cmp.Or(os.Getenv("MDSYNC_SYSFS"), "/sys"))) }

// ReadTopology reads a sysfs tree.
func ReadTopology(sysfs fs.FS) Topology {
	t := Topology{sysfs: sysfs}
	online := ParseSet(t.read("devices/system/node/online"))
	for _, id := range online {
		folder := fmt.Sprintf("devices/system/node/node%d/", id)
		node := Node{ID: id, CPUs: ParseSet(t.read(folder + "cpulist")), distances: map[int]int{}}
		for k, word := range strings.Fields(t.read(folder + "distance")) {
			if distance, err := strconv.Atoi(word); err == nil && k < len(online) {
				node.distances[online[k]] = distance
			}
		}
		t.Nodes = append(t.Nodes, node)
	}
	return t
}

// read returns nothing for a missing file: every fact here is optional.
func (t Topology) read(name string) string {
	data, _ := fs.ReadFile(t.sysfs, name)
	return string(data)
}

// WithCPUs returns the nodes that have any of the given CPUs, cut down to those.
func (t Topology) WithCPUs(cpus Set) (nodes []Node) {
	for _, node := range t.Nodes {
		node.CPUs = node.CPUs.Intersect(cpus)
		if len(node.CPUs) > 0 {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// NodeOfGPU returns the node with CPUs that is nearest a PCI device, or -1 if that is unknown.
func (t Topology) NodeOfGPU(pci string) int {
	address := strings.ToLower(pci[max(len(pci)-12, 0):]) // some tools print an 8-digit domain
	if strings.Count(address, ":") == 1 {                 // and AMD's driver none
		address = "*:" + address
	}
	folders, _ := fs.Glob(t.sysfs, "bus/pci/devices/"+address) // a bad pattern matches nothing
	if len(folders) != 1 {
		return -1
	}
	own, err := strconv.Atoi(strings.TrimSpace(t.read(path.Join(folders[0], "numa_node"))))
	if err != nil || own < 0 {
		local := t.WithCPUs(ParseSet(t.read(path.Join(folders[0], "local_cpulist"))))
		if len(local) == 1 {
			return local[0].ID
		}
		return -1
	}
	nodes := slices.DeleteFunc(slices.Clone(t.Nodes), func(n Node) bool { return len(n.CPUs) == 0 })
	if len(nodes) == 0 {
		return -1
	}
	return byDistance(nodes, own)[0].ID
}

// CountGPUs returns the number of a vendor's display controllers and accelerators on the PCI bus.
func (t Topology) CountGPUs(vendor device.Vendor) (count int) {
	devices, _ := fs.Glob(t.sysfs, "bus/pci/devices/*") // the pattern is valid
	for _, folder := range devices {
		class := t.read(folder + "/class")
		if strings.HasPrefix(t.read(folder+"/vendor"), fmt.Sprintf("0x%04x", uint32(vendor))) &&
			(strings.HasPrefix(class, "0x03") || strings.HasPrefix(class, "0x12")) {
			count++
		}
	}
	return count
}

func byDistance(nodes []Node, from int) []Node {
	slices.SortStableFunc(nodes, func(a, b Node) int { return a.distances[from] - b.distances[from] })
	return nodes
}
