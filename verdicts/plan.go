package verdicts

import (
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// isPlanMarker reports whether the line begins with [PARALLEL] or [SEQUENTIAL ...].
func isPlanMarker(l *line) bool { return planMarker(l) != "" }

func planMarker(l *line) string {
	t := l.head
	if toLabels.Has(l.label) {
		t = words.Split(l.value, labelTokens)
	}
	rest := t.FromWord()
	word := rest.At(0)
	if word != "parallel" && word != "sequential" || l.past || l.StartsInCode {
		return ""
	}
	if hasMark(t[:len(t)-len(rest)], "[") && (rest[0].Upper || rest.At(len(rest)-1) == "]") || rest[0].Upper && len(rest) <= 2 && !rest.IsWord(1) {
		return word
	}
	return ""
}

// readPlan reads the PARALLEL list and the SEQUENTIAL line.
func readPlan(lines []*line, h *Handoff) {
	var parallel []string
	marker := ""
	for _, l := range lines {
		text := l.Text
		if next := planMarker(l); next != "" {
			marker = next
			_, text, _ = strings.Cut(text, "]")
		} else if boxLabels.Has(l.label) || carryLabels.Has(l.label) || l.Heading > 0 {
			marker = ""
		}
		if marker == "" {
			continue
		}
		agents, sequence := agentsIn(strings.TrimLeft(text, ": "))
		switch branch := l.Item || isPlanMarker(l) || !l.head.IsWord(0) || l.Cells != nil; {
		case marker == "parallel" && branch:
			parallel = append(parallel, agents...)
		case marker == "sequential" && sequence != nil:
			h.Sequence, marker = sequence, ""
		case marker == "sequential" && (branch || !strings.Contains(text, " ")):
			h.Sequence = append(h.Sequence, agents...)
		}
	}
	if parallel != nil {
		h.To = unique(parallel)
	} else if h.To == nil && len(h.Sequence) > 0 {
		h.To = []string{h.Sequence[0]}
	}
}

var (
	remarks = regexp.MustCompile(`\([^)]*\)?|(?: [–-]+ |—)[^→>]*$|: [^→>]*$`)
	arrows  = regexp.MustCompile(`→|-+>|=>|⇒|➜|\bthen\b`)
	lists   = regexp.MustCompile(`[,;+&、\x{060c}]| and `)
)

// agentsIn reads "a, b" as agents that start now, and "a → b" as a sequence that starts with its first.
func agentsIn(text string) (now, sequence []string) {
	if isNothing(text) {
		return nil, nil
	}
	names := func(parts []string) (all []string) {
		for _, part := range parts {
			if name := agentName(part); name != "" {
				all = append(all, name)
			}
		}
		return all
	}
	if text = shorten(text, longestText); !strings.ContainsAny(text, " ,;+&>(→⇒➜、\u060c") {
		return names([]string{text}), nil
	}
	text = remarks.ReplaceAllString(text, "")
	if sequence = names(arrows.Split(text, -1)); len(sequence) > 1 {
		return []string{sequence[0]}, sequence
	}
	return names(lists.Split(text, -1)), nil
}

// agentName takes the remarks and decoration from around an agent's name.
func agentName(text string) string {
	if isNothing(strings.TrimSpace(text)) {
		return ""
	}
	if text = shorten(text, longestText); strings.ContainsAny(text, " (—") {
		text = remarks.ReplaceAllString(text, "")
	}
	name := strings.ReplaceAll(strings.TrimFunc(text, isMark), "–", "-")
	if strings.HasSuffix(name, "[bot") {
		name += "]"
	}
	return keep(name)
}
