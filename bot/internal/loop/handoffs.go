package loop

import (
	"slices"

	"github.com/qaloop/qaloop/bot/internal/contract"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// Handoffs is what the handoffs and returns on a pull request come to.
type Handoffs struct {
	// Thread holds the handoffs and returns in order, without the versions that an edit replaced.
	Thread []*record.Entry
	// Scopes are the handoffs whose scope binds the pull request.
	Scopes   []*record.Entry
	Criteria []Criterion
}

// A Criterion is an acceptance criterion, and whether a PASS on the head verifies it.
type Criterion struct {
	Text    string
	Covered bool
}

func (e *evaluation) readHandoff(p *posting) {
	h := p.Handoff
	describe := func(entry *record.Entry) {
		entry.Errors = errorsOf(p)
		handoff := entry.Handoff
		handoff.Complete, handoff.Chain, handoff.InHasProse = h.Complete, h.Chain, h.InHasProse
		handoff.Why, handoff.Carry = clip(h.Why, maxSentence), clip(h.Carry, maxCarry)
		handoff.MustPass, handoff.EvidenceRequired = clip(h.MustPass, maxSentence), clip(h.EvidenceRequired, maxSentence)
		handoff.Sequence, handoff.Criteria = clipAll(h.Sequence, maxFiles, maxName), clipAll(h.Criteria, maxRows, maxSentence)
	}
	e.keep(p, func(entry *record.Entry) {
		describe(entry)
		entry.Handoff.Authentic = true
		e.standing[entry] = p
	}, func(entry *record.Entry) {
		entry.Commit = e.bindBlock(p)
		entry.Handoff = &record.Handoff{
			From: clip(h.From, maxName), To: clipAll(h.To, maxFiles, maxName),
			Scoped: h.Shape == verdicts.ShapeScoped || h.HasScope, HasScope: h.HasScope, Depth: h.Depth,
			In: h.In, Out: h.Out,
			ByMaintainer: len(e.tally.thread) > 0 && e.maintainer(entry.By),
		}
		describe(entry)
	}, e.enter)
}

// agreed returns those of the handoffs that set a term and that no later one has replaced. Only the same
// sender or a maintainer can replace one: neither a deletion nor anyone else's handoff does.
func (e *evaluation) agreed(sets func(*record.Entry) bool) []*record.Entry {
	setting := slices.DeleteFunc(slices.Clone(e.tally.thread), func(entry *record.Entry) bool { return entry.Handoff == nil || !sets(entry) })
	return slices.DeleteFunc(slices.Clone(setting), func(entry *record.Entry) bool {
		return slices.ContainsFunc(setting, func(other *record.Entry) bool {
			// A handoff to another agent is the next piece of work, not a change of mind.
			sameWork := len(entry.Handoff.To) == 0 || other.Source == entry.Source && e.standing[entry] == nil ||
				slices.ContainsFunc(entry.Handoff.To, func(to string) bool { return addressedTo(other, to) })
			overrules := other.Handoff.ByMaintainer && (sameWork || !other.By.Is(e.pr.Author) && !sameSender(other, entry))
			return other.Handoff.Authentic && e.follows(other, entry) && (overrules || sameWork && sameSender(other, entry))
		})
	})
}

func addressedTo(handoff *record.Entry, agent string) bool {
	return slices.ContainsFunc(handoff.Handoff.To, func(to string) bool { return slug(to) == slug(agent) })
}

// sameSender reports whether a is from the sender of b. Agents that share an account are told apart by their From.
func sameSender(a, b *record.Entry) bool {
	return a.By.Is(b.By) && (a.Handoff == nil || b.Handoff == nil || b.Handoff.From == "" || slug(a.Handoff.From) == slug(b.Handoff.From))
}

// currentThread leaves out the versions of a handoff or return that an edit of its comment replaced.
func (e *evaluation) currentThread() []*record.Entry {
	return slices.DeleteFunc(slices.Clone(e.tally.thread), func(entry *record.Entry) bool {
		return e.standing[entry] == nil && slices.ContainsFunc(e.tally.thread, func(other *record.Entry) bool {
			return other.Source == entry.Source && e.standing[other] != nil && (other.Handoff == nil) == (entry.Handoff == nil) &&
				sameSender(other, entry)
		})
	})
}

// contractReasons holds the pull request to its handoffs and returns.
func (e *evaluation) contractReasons() []Reason {
	e.checkScopes()
	e.checkCriteria()
	e.checkRetries()
	e.checkChain()
	e.checkReturns()
	e.flagBreaches(&record.Entry{}, contract.Strays(e.pr.SomePaths)...)
	return slices.Concat(e.broken, e.returnReasons())
}
