package verdicts

// Options adapt the reader to a repository. The zero value is the default.
type Options struct {
	// VerdictLabels are further labels that introduce a verdict, such as "Agent Review".
	VerdictLabels []string
	// VerdictWords are further results that agents declare, such as "investigate". Such a verdict is [Blocked], and has a Word.
	VerdictWords []string
	// GateLabels are further headings that introduce a gate.
	GateLabels []string
	// Criteria must be in every gate.
	Criteria []Requirement
	// AsGate reads any criteria table as a gate, whatever its heading.
	AsGate bool
	// Levels changes the severity of rules that are not fixed.
	Levels map[Rule]Severity
	// MaxNesting is the deepest that a scoped handoff may go. Zero means 3.
	MaxNesting int
}

// A Requirement is a criterion that a gate must hold.
type Requirement struct {
	Name string
	// Threshold, if not empty, must be met by the row's measured value.
	Threshold string
}

// Level returns the severity that a rule has under these options. An unknown rule is [Off].
func (o Options) Level(rule Rule) Severity {
	for _, info := range rules {
		if info.Rule != rule {
			continue
		}
		if level := o.Levels[rule]; !info.Fixed && (level == Error || level == Warning || level == Off) {
			return level
		}
		return info.Default
	}
	return Off
}
