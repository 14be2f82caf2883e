// Package prometheus declares the few names of that library which the cases use.
package prometheus

type Counter interface{ Inc() }

type CounterVec struct{ counters map[string]Counter }

func (*CounterVec) WithLabelValues(...string) Counter { panic("stand-in") }

func (*CounterVec) With(map[string]string) Counter { panic("stand-in") }
