package console

import (
	"fmt"
	"math"
	"time"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// A chartPeriods is a row of days or weeks, in UTC.
type chartPeriods struct {
	from    time.Time
	period  time.Duration
	periods int
}

// chartSpan ends with the present day or week.
func chartSpan(now time.Time, weekly bool) chartPeriods {
	span := chartPeriods{period: day, periods: 14}
	if weekly {
		span = chartPeriods{period: 7 * day, periods: 12}
	}
	// The zero time is a Monday, so weeks begin on one.
	span.from = now.UTC().Truncate(span.period).AddDate(0, 0, -int(span.period/day)*(span.periods-1))
	return span
}

// A chart is a bar for each period. Its measures are percentages of the plot, so that it fits any width.
type chart struct {
	Title, Figure, Caption string
	// Top and Middle label the grid lines.
	Top, Middle string
	From, To    string
	Bars        []bar
}

type bar struct {
	Period, Value       string
	Judged              int
	X, Y, Width, Height float64
}

// charts returns none where no pull request was judged.
func charts(span chartPeriods, tallies []store.Tally) []chart {
	var all store.Tally
	most := 2.0
	for _, t := range tallies {
		all = store.Tally{Judged: all.Judged + t.Judged, FirstPass: all.FirstPass + t.FirstPass, Attempts: all.Attempts + t.Attempts}
		if t.Judged > 0 {
			most = max(most, 2*math.Ceil(meanAttempts(t)/2))
		}
	}
	if all.Judged == 0 {
		return nil
	}
	rate := plot(span, tallies, firstPassRate, "%.0f%%", 100)
	rate.Title, rate.Figure = "First-pass rate", fmt.Sprintf("%.0f%%", firstPassRate(all))
	rate.Caption = fmt.Sprintf("%s of %s passed with no FAIL", number(all.FirstPass), number(all.Judged))
	attempts := plot(span, tallies, meanAttempts, "%.1f", most)
	attempts.Title, attempts.Figure, attempts.Caption = "Attempts", fmt.Sprintf("%.1f", meanAttempts(all)), "per pull request, on average"
	return []chart{rate, attempts}
}

func firstPassRate(t store.Tally) float64 { return 100 * float64(t.FirstPass) / float64(t.Judged) }
func meanAttempts(t store.Tally) float64  { return float64(t.Attempts) / float64(t.Judged) }

func plot(span chartPeriods, tallies []store.Tally, measure func(store.Tally) float64, format string, top float64) chart {
	// least keeps a period that measures zero apart from one in which nothing was judged.
	const least, gap = 2, 0.25
	round := func(percent float64) float64 { return math.Round(percent*100) / 100 }
	date := func(i int) string { return span.from.AddDate(0, 0, i*int(span.period/day)).Format("2 Jan") }
	c := chart{Top: fmt.Sprintf(format, top), Middle: fmt.Sprintf(format, top/2), From: date(0), To: date(len(tallies) - 1)}
	slot := 100 / float64(len(tallies))
	for i, t := range tallies {
		if t.Judged == 0 {
			continue
		}
		height := max(least, 100*measure(t)/top)
		c.Bars = append(c.Bars, bar{
			Period: date(i), Value: fmt.Sprintf(format, measure(t)), Judged: t.Judged,
			X: round(slot * (float64(i) + gap/2)), Y: round(100 - height), Width: round(slot * (1 - gap)), Height: round(height),
		})
	}
	return c
}
