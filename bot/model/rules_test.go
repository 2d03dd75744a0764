package model

import (
	"cmp"
	"math"
	"slices"
)

// An outcome is what the rules make of a pull request.
type outcome struct {
	green, escalated bool
	attempts         int
}

// A reading applies the rules to the facts once. Wherever a bot cannot know the truth, it takes one of the
// possibilities, so all the readings together bound what qaloop may say.
type reading struct {
	*facts
	*choices

	// step is how far the reading has got, and top the head by then.
	step int
	top  *arrival

	claims []*claim
	tasks  []*work
	same   map[[2]string]bool

	escalated, changed, overridden bool
	// cause is the task whose last attempt made it escalate, if one did.
	cause *work
	// rebuilt means that labels stand in for a lost record.
	rebuilt bool
}

// A claim is a document that counts, bound to a commit, or a retry.
type claim struct {
	*entry
	on *arrival
	// said is its place in time, and until the step at which a passing one was withdrawn.
	said  *entry
	until int
	// overwritten means that its author wrote a later round over it.
	overwritten bool
	tasks       []*work
	attempt     int
	// dropped is the step at which a maintainer dropped this gate, or 0.
	dropped int
}

// retired reports whether a maintainer has dropped it, or all its tasks.
func (c *claim) retired() bool {
	return c.dropped > 0 && c.dropped > cmp.Or(c.said, c.entry).step ||
		len(c.tasks) > 0 && !slices.ContainsFunc(c.tasks, func(w *work) bool { return !w.dropped })
}

func (r *reading) outcome() outcome {
	for _, e := range r.order() {
		r.advance(e)
		switch {
		case e.kind == tampering:
			r.changed = r.changed || !e.unclear || r.either()
			r.rebuilt = r.rebuilt || r.changed
		case e.decides():
			r.decide(e)
		case e.passes():
			r.allow(e)
		case e.live || r.holds(e.known):
			r.block(e)
		}
	}
	r.step, r.top = math.MaxInt-1, r.head()
	r.recount()
	r.escalated = r.escalated || r.overdue()

	var o outcome
	for _, w := range r.tasks {
		o.attempts = max(o.attempts, w.attempts)
	}
	o.escalated = r.escalated
	o.green = r.overridden || !r.escalated && !r.changed && r.verdictsPass() && r.evidenceHolds() && r.gatesPass()
	if r.rebuilt && r.either() {
		// The labels say how many attempts were spent, but not on what.
		o.green, o.escalated = r.overridden, r.either()
	}
	return o
}

func (r *reading) holds(c certainty) bool { return c == yes || c == perhaps && r.either() }

// order returns the entries that can matter. One that only a late event told of may count from then.
func (r *reading) order() []*entry {
	var order, late []*entry
	for _, e := range r.entries {
		late = slices.DeleteFunc(late, func(l *entry) bool {
			due := l.toldLate < e.step || r.either()
			if due {
				order = append(order, l)
			}
			return due
		})
		switch {
		case e.kind == tampering:
			order = append(order, e)
		case e.kind == chatter || e.kind == recheck || e.kind == rerun || e.author == outsider || e.author == strayBot:
		case e.toldLate > 0 && !e.passes():
			late = append(late, e)
		default:
			order = append(order, e)
		}
	}
	return append(order, late...)
}

// advance moves on to when e was read. A PASS that was withdrawn while e waited for that may have stood or not.
func (r *reading) advance(e *entry) {
	r.step, r.top = max(r.step, e.step), cmp.Or(e.knownAt, r.head())
	for _, c := range r.claims {
		if c.passes() && r.stands(c) && c.until != math.MaxInt && (e.known != yes || c.until <= e.knownStep) && r.either() {
			c.until = r.step
		}
	}
	r.recount()
}

func (r *reading) stands(c *claim) bool { return r.step < c.until }

// closes reports whether a passing document still closes what it answered.
func (r *reading) closes(c *claim) bool { return r.stands(c) || c.overwritten && !r.alike(c.on, r.top) }

func (r *reading) decide(e *entry) {
	if e.author != maintainer || e.editor != "" || !e.live && !r.holds(e.read) || e.unclear && r.either() {
		return
	}
	switch e.kind {
	case override:
		r.overridden = r.overridden || e.retargets == r.retargets && r.overrides(e)
	case dropTask:
		r.drop(e.task)
	case dropGate:
		for _, c := range r.claims {
			if c.phase == e.phase {
				c.dropped = e.step
			}
		}
	default:
		r.escalated, r.changed, r.overridden, r.cause = false, false, false, nil
		r.claims = append(r.claims, &claim{entry: e})
		for _, w := range r.tasks {
			w.limit = max(w.limit, w.attempts+r.granted(e))
		}
	}
}

func (r *reading) overrides(e *entry) bool {
	head := r.head()
	switch {
	case !e.names:
		return e.head == head && head.at.Before(e.at) && (r.proven(e) || r.either())
	case e.named == head:
		return true
	}
	// It names a commit that has come back since, and that may leave no trace.
	return e.named.sha == head.sha && (!head.traced || !head.at.After(e.at)) && r.either()
}

func (r *reading) granted(retry *entry) int { return cmp.Or(retry.number, r.maxAttempts) }

func (r *reading) proven(e *entry) bool { return e.placed || e.known != yes && e.live && r.provable(e) }

// reworded returns the claim of an earlier version of e's post that concluded the same.
func (r *reading) reworded(e *entry) *claim {
	for _, c := range r.claims {
		if c.post == e.post && c.kind == e.kind && c.task == e.task && c.number == e.number && c.phase == e.phase && c.names == e.names &&
			(!c.names || c.named.sha == e.named.sha) {
			return c
		}
	}
	return nil
}

// allow counts a PASS or a passing gate, for as long as it stood.
func (r *reading) allow(e *entry) {
	entitled := (e.author != dev || r.allowAuthor) && (e.named != nil || !r.requireCommit && e.head.at.Before(e.at))
	c := &claim{entry: e, on: cmp.Or(e.named, e.head), said: e, until: cmp.Or(e.ended, math.MaxInt)}
	earlier := r.reworded(e)
	if r.ousted(e) {
		c.until = min(c.until, r.revoked)
	}
	switch {
	case r.ousted(e) && earlier == nil && !r.holds(e.readInTime):
		if e.kind == goodGate && r.holds(min(e.knownInTime, perhaps)) {
			r.claims = append(r.claims, &claim{entry: e})
		}
		return
	case !entitled || e.meddled && (e.editor != e.author || r.either()) || !e.live && !r.holds(e.read),
		(earlier == nil || earlier.on == nil) && !r.proven(e) && r.either():
		// Even a gate that cannot pass makes one required.
		if e.kind == goodGate && (e.live || r.holds(min(e.known, max(e.read, perhaps)))) {
			r.claims = append(r.claims, &claim{entry: e})
		}
		return
	case earlier != nil && earlier.on != nil:
		earlier.until, earlier.overwritten = c.until, earlier.overwritten && r.either() || r.overwritten(e, earlier.on)
		r.weigh(earlier, e)
		return
	}
	// An edit may be a mere rewording, unless the text is known to have said something else.
	blocked := slices.ContainsFunc(r.claims, func(other *claim) bool { return other.post == e.post && other.kind != retry && !other.passes() })
	differed := slices.ContainsFunc(e.versions[:slices.Index(e.versions, e)], func(v *entry) bool {
		return !v.passes() || cmp.Or(v.named, v.head).sha != c.on.sha
	})
	if !blocked && (!differed || r.either()) {
		c.said = e.versions[0]
	}
	c.overwritten = r.overwritten(e, c.on)
	if e.kind == pass {
		c.tasks = r.tasksOf(c)
	}
	r.weigh(c, e)
	r.claims = append(r.claims, c)
}

// weigh takes from a passing document, whose latest wording is e, what false evidence or lost access takes.
func (r *reading) weigh(c *claim, e *entry) {
	// Access is asked for, and evidence looked up, only while the document is about the head.
	c.overwritten = c.overwritten || r.ousted(e) && (e.live || e.ended > r.revoked && r.either())
	switch {
	case !e.unsound():
	case c.read == yes && c.knownAt != nil && c.knownAt.sha == c.on.sha && c.placed || r.either():
		c.until, c.overwritten = 0, false
	case r.alike(c.on, r.head()) || r.either():
		c.until, c.overwritten = min(c.until, math.MaxInt-1), true
	}
}

// overwritten reports whether the author of a PASS wrote over it after the head had moved on.
func (r *reading) overwritten(e *entry, on *arrival) bool {
	later := e.versions[slices.Index(e.versions, e)+1:]
	if e.kind != pass || !slices.ContainsFunc(later, func(v *entry) bool { return v.editor == v.author && (v.during != on || !on.traced) }) {
		return false
	}
	next := later[0]
	plain := len(later) == 1 && next.live && next.during.change != on.change && next.during == r.head() && next.during.traced &&
		!slices.ContainsFunc(r.arrivals, func(a *arrival) bool { return a.again })
	return plain || r.either()
}

// reasserts reports whether an edit makes a blocking document its author's latest word again.
func (r *reading) reasserts(e *entry) bool {
	before := e.versions[slices.Index(e.versions, e)-1]
	if e.editor != e.author || !e.live && e.read == no {
		return false
	}
	newFinding := e.kind == fail && r.reworded(before) == r.reworded(e) && before.finding != e.finding
	return newFinding && before.read == yes && !before.meddled && (e.live || e.read == yes) || r.either()
}

// block counts a FAIL, a conditional verdict or a failing gate, for good.
func (r *reading) block(e *entry) {
	if earlier := r.reworded(e); earlier != nil {
		if e.step > earlier.step && r.reasserts(e) {
			earlier.said = e
			r.takeUp(earlier)
		}
		return
	}
	if r.ousted(e) && !r.holds(e.knownInTime) {
		return
	}
	c := &claim{entry: e, on: cmp.Or(e.named, e.head), said: e, until: math.MaxInt}
	if !r.proven(e) {
		c.on = r.guess(e)
	}
	if e.undated && r.either() {
		c.said = &entry{step: e.ended - 1}
	}
	if e.kind != badGate {
		c.tasks = r.tasksOf(c)
	}
	r.claims = append(r.claims, c)
	if e.kind == fail {
		r.count(c)
	}
}

// guess returns a commit that a blocking document may be held against, when its own cannot be proved.
func (r *reading) guess(e *entry) *arrival {
	truth, noticed := cmp.Or(e.named, e.head), cmp.Or(e.knownAt, r.head())
	if truth == noticed {
		return truth
	}
	if i := r.choose(noticed.index + 2); i <= noticed.index {
		return r.arrivals[i]
	}
	return &arrival{index: truth.index, sha: "some earlier commit", change: -1}
}

// alike reports whether a document about one commit holds for the other.
func (r *reading) alike(a, b *arrival) bool {
	if a.sha == b.sha || r.noCarry || a.change != b.change {
		return a.sha == b.sha
	}
	if r.retargets == 0 {
		return true
	}
	// On another base the same commits can make another change.
	pair := [2]string{min(a.sha, b.sha), max(a.sha, b.sha)}
	if _, chosen := r.same[pair]; !chosen {
		r.same[pair] = r.either()
	}
	return r.same[pair]
}

// covers reports whether a passing document counts for the head.
func (r *reading) covers(c *claim) bool {
	if !r.stands(c) || !r.alike(c.on, r.head()) {
		return false
	}
	if c.names {
		return c.said.base == r.retargets
	}
	return c.retargets == r.retargets && (c.on == r.head() || c.on.sha != r.head().sha)
}

// outranks reports whether a passing document is the later word on the code that a blocking one is about.
func (r *reading) outranks(p, b *claim) bool {
	if !p.passes() || !r.closes(p) {
		return false
	}
	later := p.said.step > b.said.step || p.post == b.post && r.stands(p)
	switch {
	case r.alike(p.on, b.on):
		return later
	case r.alike(b.on, r.top):
		return false
	}
	return r.alike(p.on, r.top) || r.older(b.on, p.on) || later && !r.older(p.on, b.on)
}

// older reports whether a's commit came before b's. A commit that came back has more than one place.
func (r *reading) older(a, b *arrival) bool {
	plain := func(x *arrival) bool {
		return !x.watched.IsZero() && !slices.ContainsFunc(r.arrivals, func(y *arrival) bool { return y != x && y.sha == x.sha })
	}
	if plain(a) && plain(b) {
		return a.index < b.index
	}
	pair := [2]string{"before " + a.sha, b.sha}
	if _, chosen := r.same[pair]; !chosen {
		r.same[pair] = r.either()
	}
	return r.same[pair]
}

func (r *reading) verdictsPass() bool {
	covered := false
	for _, c := range r.claims {
		covered = covered || c.kind == pass && !c.retired() && r.covers(c)
		if c.kind == conditional && len(c.tasks) == 0 && r.alike(c.on, r.head()) &&
			!slices.ContainsFunc(r.claims, func(p *claim) bool { return p.kind == pass && p.author == c.author && r.outranks(p, c) }) {
			return false
		}
	}
	return covered && len(r.objections(r.claims)) == 0
}

// evidenceHolds reports that no false evidence blocks the head. Its reviewer's next verdict takes its place.
func (r *reading) evidenceHolds() bool {
	return !slices.ContainsFunc(r.claims, func(c *claim) bool {
		if !c.unsound() || c.on == nil || !r.alike(c.on, r.head()) {
			return false
		}
		restated := slices.ContainsFunc(r.claims, func(other *claim) bool {
			return other != c && other.on != nil && other.author == c.author && other.said.step > c.said.step
		})
		return c.live && !restated && !c.retired() && !r.ousted(c.entry) || r.either()
	})
}

func (r *reading) gatesPass() bool {
	required, covered := r.gateRequired, false
	claims := slices.DeleteFunc(slices.Clone(r.claims), (*claim).retired)
	for _, c := range claims {
		required = required || c.phase > 0
		covered = covered || c.kind == goodGate && r.covers(c)
		if c.kind == badGate && !slices.ContainsFunc(claims, func(p *claim) bool { return p.phase == c.phase && r.outranks(p, c) }) {
			return false
		}
	}
	return covered || !required
}
