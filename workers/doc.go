// Package workers runs tasks on a pool of goroutines. A pool caps how many
// tasks run at once, and saves starting a goroutine and regrowing its stack for
// each of them.
//
// Hand a [Pool] single tasks with [Pool.Go], [Pool.TryGo] and [Pool.Submit].
// For tasks that you wait for, use [Pool.Group], [Async], [Map] and [MapChan].
// [Go] is a go statement, and [WithContext] an errgroup, on a shared pool with no
// limit.
//
// # One outcome a task
//
// A call that returns nil runs its task exactly once, whatever happens after.
// One that returns an error never runs it. What the caller did before the call
// happens before the task starts.
//
// # Nesting
//
// A task needs one of the pool's Max places to run. Groups, futures and Map nest
// without deadlock, even on a pool with one place and no queue. Their tasks wait
// outside the Queue limit, and a task that waits for them on its own pool lends
// them its place, and gets it back when they are done. So a task may hold a lease
// or a semaphore while it waits, and the tasks under way stay few.
//
// A task may also call [Pool.Go] on a full queue, and [Pool.Close]. Neither blocks.
//
// The pool cannot see a wait on a channel, a lock, another goroutine or another
// pool. Such a task keeps its place, so if every running task waits in that way
// for one that is queued, they deadlock.
//
// # Tests
//
// A pool belongs to the [testing/synctest] bubble that it was made in, or to
// none. Use it only there, and close it before the bubble ends.
package workers
