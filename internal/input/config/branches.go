package config

const (
	// mostPasses limits the search for branches that only some choices reach.
	mostPasses = 64
	// patientVisits is how often a pass keeps to one way before it tries the other, which may end a loop.
	patientVisits = 100
)

// Branches is which ways a script's passes have gone, at each condition that only a run can decide.
type Branches struct {
	taken map[string]*[2]bool
	fresh bool // this pass has taken a way that none before did

	first  map[string]int // this pass's way
	visits map[string]int
}

// Explore calls pass as often as it takes to go both ways at every such condition, or until it fails.
func Explore(pass func(*Branches) error) error {
	b := FirstWay()
	for range mostPasses {
		b.fresh, b.first, b.visits = false, map[string]int{}, map[string]int{}
		if err := pass(b); err != nil || !b.fresh || b.exhausted() {
			return err
		}
	}
	return nil
}

// FirstWay is for a single pass.
func FirstWay() *Branches {
	return &Branches{taken: map[string]*[2]bool{}, first: map[string]int{}, visits: map[string]int{}}
}

// Choose picks a way.
func (b *Branches) Choose(condition string) bool {
	if b.taken[condition] == nil {
		b.taken[condition] = &[2]bool{}
	}
	taken := b.taken[condition]
	if b.visits[condition] == 0 && taken[0] {
		b.first[condition] = 1
	}
	way := (b.first[condition] + b.visits[condition]/patientVisits) % 2
	b.visits[condition]++
	b.fresh, taken[way] = b.fresh || !taken[way], true
	return way == 0
}

func (b *Branches) exhausted() bool {
	for _, taken := range b.taken {
		if !taken[0] || !taken[1] {
			return false
		}
	}
	return true
}
