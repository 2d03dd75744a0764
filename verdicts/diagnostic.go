package verdicts

// Severity says whether a diagnostic blocks.
type Severity string

// The severities. Off is for [Options.Levels] alone: no diagnostic carries it.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// A Diagnostic is a fault in a text, with its fix.
type Diagnostic struct {
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Rule     Rule     `json:"rule"`
	Message  string   `json:"message"`
}
