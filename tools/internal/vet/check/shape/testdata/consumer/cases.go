// Package consumer puts a slice on the far side of a channel.
package consumer

import "sync"

var packets = sync.Pool{New: func() any { return make([]byte, 1500) }}

type session struct{ out chan []byte }

func (s *session) SentShortToAConsumer(data []byte) {
	packet := packets.Get().([]byte)
	s.out <- packet[:copy(packet, data)] // want wrong-shape
}

func (s *session) Consume(send func(int)) {
	for packet := range s.out {
		send(len(packet))
		packets.Put(packet) // want non-pointer
	}
}

var datagrams = sync.Pool{New: func() any { return make([]byte, 1500) }}

type datagram struct{ body []byte }

var incoming = make(chan datagram, 8)

func BesideAnotherReceiver(data []byte) {
	b := datagrams.Get().([]byte)
	incoming <- datagram{b[:copy(b, data)]} // want wrong-shape
}

func Work() {
	for d := range incoming {
		datagrams.Put(d.body) // want non-pointer
	}
}

func Mirror(copies chan datagram, send func([]byte)) {
	for d := range copies {
		send(d.body)
	}
}
