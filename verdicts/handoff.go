package verdicts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	handoffTitles = words.NewSet("handoff, hand off, handover")
	fromLabels    = words.NewSet("from, from agent, sender, handoff from")
	toLabels      = words.NewSet("to, to agent, receiver, recipient, handoff to")
	whyLabels     = words.NewSet("why, reason")
	carryLabels   = words.NewSet("carry, carry over, carry forward")
	chainLabels   = words.NewSet("chain, standard chain, workflow")
	depthLabels   = words.NewSet("nesting depth, depth, nesting")
	goalLabels    = words.NewSet("goal, objective")
	requestLabels = words.NewSet("whats needed, what is needed, needed, request, deliverable, task")
	contextLabels = words.NewSet("context")

	priorityLabels       = words.NewSet("priority")
	deliverableLabels    = words.NewSet("deliverable request")
	contextParts         = words.NewSet("current state, relevant files, dependencies, constraints")
	acceptanceLabels     = words.NewSet("acceptance criteria, acceptance, criteria, success criteria, done when, definition of done")
	mustPassLabels       = words.NewSet("must pass")
	evidenceLabels       = words.NewSet("evidence required, required evidence")
	expectedReturnLabels = words.NewSet("expected return, expected output, return format")
)

func isHandoffTitle(l *line) bool {
	if l.past || l.isEntry() || !handoffTitles.In(l.head) || fromLabels.Has(l.label) || toLabels.Has(l.label) {
		return false
	}
	t := l.head.FromWord()
	return l.isTitle() && !earlier.Begins(t) || handoffTitles.Has(l.head.Key()) || handoffTitles.Has(l.label) && t[0].Upper
}

// isRule reports whether the line is only the edge of a box.
func isRule(l *line) bool {
	return len(l.Text) >= 9 && !strings.ContainsFunc(l.Text, func(r rune) bool { return !isBoxDrawing(r) && r != '=' && !unicode.Is(unicode.Dash, r) })
}

func isBoxDrawing(r rune) bool { return '─' <= r && r <= '╿' }

// endsHandoff reports whether l, which follows before, is past the end of the handoff with this title.
func endsHandoff(title, before, l *line) bool {
	if title.Heading > 0 {
		return l.Heading > 0 && l.Heading <= title.Heading && (summaries.Has(l.label) || findingSections.In(l.head) && l.Heading > 2)
	}
	// A box has no sections, so it ends with the first paragraph that is not one of its parts.
	isPart := l.isField() || l.isEntry() || isPlanMarker(l) || isPlanMarker(before) || strings.IndexFunc(l.Text, isBoxDrawing) == 0
	return !title.isTitle() && (l.Heading > 0 || !isPart && (!l.Continues || isRule(before)))
}

var fromAndTo = regexp.MustCompile(`(?i)^(.*?)[ ,;|·]*(?:(?:→|->) ?(?:to ?:)?|\bto ?:)(.*)$`)

// readHandoff reports whether the lines, of which the first is the title, are a handoff.
func (r *reader) readHandoff(all []*line) bool {
	lines := slices.DeleteFunc(slices.Clone(all), isRule)
	_, from := field(lines, fromLabels)
	toLine, to := field(lines, toLabels)
	if to == "" {
		if m := fromAndTo.FindStringSubmatch(shorten(from, longestText)); m != nil {
			from, to = m[1], strings.TrimSpace(m[2])
		}
	}
	if isPlaceholder(from) && (to == "" || isPlaceholder(to)) {
		return true // a template, whose lines are nothing else either
	}
	h := &Handoff{From: agentName(from), Why: textOf(lines, whyLabels), Chain: readChain(lines)}
	if toLine == nil || !isPlanMarker(toLine) {
		h.To, h.Sequence = agentsIn(to)
	}
	readPlan(lines, h)
	if _, hasCarry := entries(lines, carryLabels); h.From == "" && h.To == nil && (!hasCarry || lines[0].Heading > 0) {
		return false
	}
	readParts(lines, h)
	in, out := readScope(lines)
	h.In, h.InHasProse, h.Out = in.paths, in.prose, out.paths
	since := len(r.report.Diagnostics)
	r.checkOut(lines, out)
	r.checkHandoff(lines, h)
	task := fieldValue(lines, taskLabels)
	if title := lines[0]; task == "" && handoffTitles.Has(title.label) && !isPlaceholder(title.value) && !hasMark(title.head, words.Arrow) {
		task = keep(title.value)
	}
	r.add(Document{
		Kind: KindHandoff, Line: lines[0].Number, Handoff: h, Role: h.From,
		Task: task, TaskID: fieldValue(lines, taskIDLabels), Commit: commitField(lines).hash,
	}, all, since)
	return true
}

// textOf joins all that the parts with these labels hold.
func textOf(lines []*line, labels words.Set) string {
	parts, _ := entries(lines, labels)
	return keep(strings.Join(parts, " "))
}

func readParts(lines []*line, h *Handoff) {
	h.Criteria, _ = entries(lines, acceptanceLabels)
	h.MustPass, h.EvidenceRequired = textOf(lines, mustPassLabels), textOf(lines, evidenceLabels)
	h.Priority = string(impacts[split(fieldValue(lines, priorityLabels)).FromWord().At(0)])
	h.Depth = attemptNumber(split(fieldValue(lines, depthLabels)).FromWord().At(0))
	has := func(labels words.Set) bool {
		return slices.ContainsFunc(lines, func(l *line) bool { return labels.Has(l.label) })
	}
	h.HasScope = has(inLabels) || has(outLabels)
	switch {
	case has(depthLabels), has(goalLabels) && (h.HasScope || has(expectedReturnLabels)):
		h.Shape, h.Carry = ShapeScoped, cmp.Or(textOf(lines, goalLabels), textOf(lines, carryLabels))
	case has(carryLabels), !lines[0].isTitle() && !has(acceptanceLabels), has(whyLabels) && !has(acceptanceLabels) && !has(contextLabels):
		h.Shape, h.Carry = ShapeBox, readCarry(lines)
	default:
		h.Shape, h.Carry = ShapeStandard, readRequest(lines)
	}
	h.Complete = len(missingFields(h)) == 0
}

var boxLabels = words.NewSet("from, to, why, chain, priority, cost, commit, task, acceptance criteria, must pass, evidence required")

// readCarry reads a box's Carry. Its further lines may look like fields, so only those of the box end it.
func readCarry(lines []*line) string {
	start := slices.IndexFunc(lines, func(l *line) bool { return carryLabels.Has(l.label) })
	if start < 0 {
		return ""
	}
	parts := []string{lines[start].value}
	for i := start + 1; i < len(lines); i++ {
		l := lines[i]
		if boxLabels.Has(l.label) || isPlanMarker(l) || l.Heading > 0 || l.Cells != nil || !l.Continues && !l.Item && parts[len(parts)-1] != "" {
			break
		}
		parts = append(parts, l.Text)
	}
	if carry := strings.TrimSpace(strings.Join(parts, " ")); !isNothing(carry) {
		return keep(carry)
	}
	return ""
}

// readRequest joins what a standard handoff asks for and its context, a line each.
func readRequest(lines []*line) string {
	var parts []string
	if request := textOf(lines, requestLabels); request != "" {
		parts = append(parts, request)
	} else if request, _ := entries(lines, deliverableLabels); len(request) > 0 {
		parts = append(parts, request[0])
	}
	known := len(parts)
	for i, l := range lines {
		if !contextParts.Has(l.label) {
			continue
		}
		if text := textOf(lines[i:i+1+len(body(lines, i))], contextParts); text != "" {
			parts = append(parts, strings.ToUpper(l.label[:1])+l.label[1:]+": "+text)
		}
	}
	if context := textOf(lines, contextLabels); len(parts) == known && context != "" && !slices.ContainsFunc(lines, func(l *line) bool { return contextParts.Has(l.label) && l.directlyUnder(contextLabels) }) {
		parts = append(parts, context)
	}
	return keep(strings.Join(parts, "\n"))
}
