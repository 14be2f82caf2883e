package workers

import "sync"

// A taskQueue is the tasks of one scope that wait to start, oldest first. A nil
// one is empty. Fan-outs come and go quickly, so the storage is reused.
type taskQueue struct {
	tasks []nestedTask // those before head are zero
	head  int
}

// maxReusedTasks keeps a large fan-out's storage from being held by small ones.
const maxReusedTasks = 4096

var taskQueues = sync.Pool{New: func() any { return new(taskQueue) }}

func (q *taskQueue) len() int {
	if q == nil {
		return 0
	}
	return len(q.tasks) - q.head
}

// push returns the queue with t added.
func (q *taskQueue) push(t nestedTask) *taskQueue {
	if q == nil {
		q = taskQueues.Get().(*taskQueue)
	}
	if len(q.tasks) == cap(q.tasks) && q.head > len(q.tasks)/2 {
		n := copy(q.tasks, q.tasks[q.head:])
		clear(q.tasks[n:])
		q.tasks, q.head = q.tasks[:n], 0
	}
	q.tasks = append(q.tasks, t)
	return q
}

// pop returns the oldest task, and the rest of the queue: nil if there is none.
func (q *taskQueue) pop() (nestedTask, *taskQueue) {
	t := q.tasks[q.head]
	q.tasks[q.head] = nestedTask{}
	if q.head++; q.head < len(q.tasks) {
		return t, q
	}
	if cap(q.tasks) <= maxReusedTasks {
		q.tasks, q.head = q.tasks[:0], 0
		taskQueues.Put(q)
	}
	return t, nil
}
