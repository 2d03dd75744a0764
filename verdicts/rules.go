package verdicts

// Rule names a check on documents.
type Rule string

// The rules that a caller may need to tell apart. [Rules] lists them all.
const (
	// RuleRefused means that the text was not read at all: it is binary, or past a limit.
	RuleRefused Rule = "refused"
	// RuleNearMiss marks text that looks like a document and is not read as one.
	RuleNearMiss Rule = "near-miss"
	// RuleSecret marks a token, key or password.
	RuleSecret Rule = "secret"
)

// RuleInfo describes a rule.
type RuleInfo struct {
	Rule    Rule     `json:"rule"`
	Default Severity `json:"default"`
	// Fixed means that [Options.Levels] cannot change the level, since a result depends on it.
	Fixed bool `json:"fixed"`
	// When says what makes the rule fire, and Example shows it.
	When    string `json:"when"`
	Example string `json:"example"`
}
