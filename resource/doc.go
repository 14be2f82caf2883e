// Package resource pools things that are costly to open and must be closed:
// sockets, clients, subprocesses, workers with state of their own.
//
// A [Pool] lends each resource to one caller at a time, through [Pool.Do] or as
// a [Lease] from [Pool.Acquire]. It never holds more than Config.Max of them,
// serves waiting callers in order, and replaces resources that are broken, idle
// or old.
//
// Do not wrap a *sql.DB or an *http.Transport: they are pools already.
//
// Built with -tags repoolcheck, the use of a lease that has ended panics with
// the stacks of where it was taken and where it ended.
package resource
