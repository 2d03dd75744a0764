package verdicts

import "slices"

// kindAt returns the kind of the document, other than a verdict, that may begin at line i.
func (r *reader) kindAt(i int) Kind {
	l := r.lines[i]
	switch isGate, _ := r.isGateTitle(l); {
	case isGate:
		return KindGate
	case isEscalationTitle(l):
		return KindEscalation
	case isHandoffTitle(l), isPlanMarker(l):
		return KindHandoff
	case returnStatus(r.lines[i:]) != "":
		return KindReturn
	}
	return ""
}

// readDocuments reads every document but the verdicts, and claims its lines.
func (r *reader) readDocuments() {
	kinds, count := make([]Kind, len(r.lines)), 0
	for i := range r.lines {
		if kinds[i] = r.kindAt(i); kinds[i] != "" {
			count++
		}
	}
	r.report.Documents = slices.Grow(r.report.Documents, count)
	free, underQA := 0, false // free is the first line after the last document
	for start := 0; start < len(r.lines); {
		kind, end := kinds[start], start+1
		if kind == "" {
			underQA = underQA || r.statements[start].rank == rankQA && (r.statements[start].promises || r.statements[start].result != "") || saysQA(r.lines[start], start == 0)
			start++
			continue
		}
		for end < len(r.lines) && !r.ends(kind, kinds[end], start, end) {
			end++
		}
		lines := r.lines[start:end]
		if r.readDocument(kind, r.lines[free:start], lines, underQA) {
			for _, l := range lines {
				l.claim = kind
			}
		} else if kind == KindHandoff {
			// A note with that title may hold a return.
			if i := slices.Index(kinds[start:end], KindReturn); i > 0 {
				end = start + i
			}
		}
		start, free = end, end
	}
}

func (r *reader) readDocument(kind Kind, before, lines []*line, underQA bool) bool {
	switch kind {
	case KindGate:
		return r.readGate(lines)
	case KindEscalation:
		return r.readEscalation(lines)
	case KindHandoff:
		return r.readHandoff(lines)
	default:
		return r.readReturn(before, lines, underQA)
	}
}

// ends reports whether line i, at which a document of kind next may begin, is past the document at start.
func (r *reader) ends(kind, next Kind, start, i int) bool {
	l, title := r.lines[i], r.lines[start]
	deeper := l.Heading > title.Heading && title.Heading > 0
	if s := r.statements[i]; s.rank == rankQA && l.Heading > 0 && !l.past {
		if s.result != "" || s.promises {
			return !deeper || kind != KindEscalation
		}
		if !deeper && saysQA(l, false) && hasMark(l.head, "report") {
			return true
		}
	}
	switch {
	case next == KindReturn:
		return kind == KindReturn || l.head.FromWord()[0].Upper && !l.isEntry() && !l.under(expectedReturnLabels) && kind == KindHandoff
	case kind == KindHandoff:
		return next != "" && !isPlanMarker(l) && (!deeper || next != KindHandoff) || endsHandoff(title, r.lines[i-1], l)
	case next != KindGate || kind != KindGate:
		// A gate may have a section about the handoff that it makes.
		return next != "" && (kind != KindGate || next != KindHandoff || !deeper)
	}
	// The criteria and the result of a gate may have titles that could begin one.
	_, criteriaOnly := r.isGateTitle(l)
	return !criteriaOnly && !deeper && !statedLabels.Has(l.label) && r.hasRowsFrom(i) && r.hasRowsFrom(start)
}

// hasRowsFrom reports whether a table comes between line i and the next title of a whole gate.
func (r *reader) hasRowsFrom(i int) bool {
	const lookAhead = 100
	for _, l := range r.lines[i+1 : min(len(r.lines), i+lookAhead)] {
		if is, criteriaOnly := r.isGateTitle(l); is && !criteriaOnly || l.Cells != nil {
			return l.Cells != nil
		}
	}
	return false
}
