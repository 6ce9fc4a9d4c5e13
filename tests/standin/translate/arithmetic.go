package main

// formula is an instruction that computes one register from others. The functions are in instructions.h.
type formula struct {
	types string // the suffixes that it may have
	// signature lists the result's type and then each operand's. T stands for the suffix.
	signature  string
	expression string // of the operands $1, $2 and $3
}

const (
	integers = "s32 s64 u32 u64"
	bits     = "b32 b64"
	floats   = "f32 f64"
	numbers  = integers + " " + floats
	words    = numbers + " " + bits
)

// formulas is keyed by the mnemonic without its last suffix.
var formulas = map[string]formula{
	"mov":            {words + " pred", "T T", "$1"},
	"cvta.to.global": {"u64", "T T", "$1"},
	"selp":           {words, "T T T pred", "$3 ? $1 : $2"},

	"add":      {integers, "T T T", "$1 + $2"},
	"sub":      {integers, "T T T", "$1 - $2"},
	"mul.lo":   {integers, "T T T", "$1 * $2"},
	"mad.lo":   {integers, "T T T T", "$1 * $2 + $3"},
	"mul.hi":   {"s32", "T T T", "s64($1) * s64($2) >> 32"},
	"mul.wide": {"s32 u32", "s64 T T", "s64($1) * s64($2)"},
	"div":      {integers, "T T T", "$1 / thread.divisor($2, $line)"},
	"rem":      {integers, "T T T", "$1 % thread.divisor($2, $line)"},
	"neg":      {"s32 s64 " + floats, "T T", "-$1"},
	"min":      {numbers, "T T T", "least($1, $2)"},
	"max":      {numbers, "T T T", "greatest($1, $2)"},

	"and":  {bits + " pred", "T T T", "$1 & $2"},
	"or":   {bits + " pred", "T T T", "$1 | $2"},
	"xor":  {bits + " pred", "T T T", "$1 ^ $2"},
	"not":  {bits + " pred", "T T", "complement($1)"},
	"shl":  {bits, "T T u32", "shiftLeft($1, $2)"},
	"shr":  {integers, "T T u32", "shiftRight($1, $2)"},
	"popc": {bits, "u32 T", "std::popcount($1)"},

	"add.rn":         {floats, "T T T", "$1 + $2"},
	"sub.rn":         {floats, "T T T", "$1 - $2"},
	"mul.rn":         {floats, "T T T", "$1 * $2"},
	"div.rn":         {floats, "T T T", "$1 / $2"},
	"fma.rn":         {floats, "T T T T", "std::fma($1, $2, $3)"},
	"rcp.rn":         {floats, "T T", "1 / $1"},
	"sqrt.rn":        {floats, "T T", "std::sqrt($1)"},
	"abs":            {floats, "T T", "std::fabs($1)"},
	"rcp.approx.ftz": {floats, "T T", "roughReciprocal($1)"},

	"setp.eq":  {words, "pred T T", "$1 == $2"},
	"setp.ne":  {integers + " " + bits, "pred T T", "$1 != $2"},
	"setp.lt":  {numbers, "pred T T", "$1 < $2"},
	"setp.le":  {numbers, "pred T T", "$1 <= $2"},
	"setp.gt":  {numbers, "pred T T", "$1 > $2"},
	"setp.ge":  {numbers, "pred T T", "$1 >= $2"},
	"setp.neu": {floats, "pred T T", "$1 != $2"},
	"setp.ltu": {floats, "pred T T", "!($1 >= $2)"},
	"setp.leu": {floats, "pred T T", "!($1 > $2)"},
	"setp.gtu": {floats, "pred T T", "!($1 <= $2)"},
	"setp.geu": {floats, "pred T T", "!($1 < $2)"},

	"cvt.s64":     {"s32", "s64 T", "$1"},
	"cvt.u64":     {"u32", "u64 T", "$1"},
	"cvt.u32":     {"u64", "u32 T", "$1"},
	"cvt.f64":     {"f32", "f64 T", "$1"},
	"cvt.rn.f32":  {integers + " f64", "f32 T", "$1"},
	"cvt.rn.f64":  {integers, "f64 T", "$1"},
	"cvt.rmi.f64": {"f64", "f64 T", "std::floor($1)"},
	"cvt.rni.f64": {"f64", "f64 T", "std::nearbyint($1)"},
	"cvt.rzi.f64": {"f64", "f64 T", "std::trunc($1)"},
	"cvt.rzi.s32": {floats, "s32 T", "saturated<s32>($1)"},
	"cvt.rzi.s64": {floats, "s64 T", "saturated<s64>($1)"},
	"cvt.rni.s64": {floats, "s64 T", "saturated<s64>(std::nearbyint($1))"},
}

// updates is what an atomic instruction stores, given the old value and its operand.
// No floating-point type is listed, since the order of such additions would change the bits.
var updates = map[string]struct{ types, function string }{
	"add":  {integers, "[](T old, T operand) { return old + operand; }"},
	"max":  {integers, "greatest<T>"},
	"exch": {bits, "[](T, T operand) { return operand; }"},
}

// exchanges names the Exchange, in executor.h, of each instruction that joins a warp's threads.
var exchanges = map[string]struct{ kind, operands string }{
	"shfl.sync.up.b32":     {"ShuffleUp", "b32 b32 b32 b32"},
	"shfl.sync.bfly.b32":   {"Butterfly", "b32 b32 b32 b32"},
	"vote.sync.ballot.b32": {"Ballot", "pred b32"},
	"match.any.sync.b32":   {"MatchAny", "b32 b32"},
}
