const HEAD_END = '\r\n\r\n';

/**
 * Calls `onMessage(head, bodyBytes)` for each whole HTTP/1.1 message on the socket. The receiver and
 * the sender share the cores with whatever they measure, and node:http would take several times the CPU.
 */
export function readMessages(socket, onMessage) {
  let unread = '';
  socket.setNoDelay(true).on('data', (bytes) => {
    unread += bytes.toString('latin1');
    for (let end = unread.indexOf(HEAD_END); end >= 0; end = unread.indexOf(HEAD_END)) {
      const head = unread.slice(0, end);
      const length = /\r\ncontent-length: *(\d+)/i.exec(head)?.[1];
      if (length === undefined) throw new Error(`A message has no Content-Length:\n${head}`);
      const next = end + HEAD_END.length + Number(length);
      if (unread.length < next) return;
      unread = unread.slice(next);
      onMessage(head, Number(length));
    }
  });
}
