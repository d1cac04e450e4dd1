# An application with a real Sidekiq worker. It takes commands on its standard input, as lines of JSON,
# and asks over descriptor 3 whether each job is to succeed.
require "json"
require "sidekiq"
require "sidekiq/api"

TO_TEST = IO.new(3, "w").tap { |io| io.sync = true }
VERDICTS = Queue.new

module Order
  def self.handle(body, jid)
    TO_TEST.puts(JSON.generate({body: body, jid: jid}))
    raise "No stock for order #{jid}" unless VERDICTS.pop
  end
end

class OrderJob
  include Sidekiq::Worker
  sidekiq_options retry: 0, backtrace: 3

  def perform(*args)
    Order.handle(JSON.generate(args), jid)
  end
end

class EventJob
  include Sidekiq::Worker

  def perform(body, _type)
    Order.handle(body, jid)
  end
end

Thread.abort_on_exception = true
Thread.new do
  $stdin.each_line do |line|
    command, *values = JSON.parse(line)
    case command
    when "verdict" then VERDICTS << values[0]
    when "push" then values[1].each { |args| OrderJob.set(queue: values[0]).perform_async(*JSON.parse(args)) }
    when "retry" then Sidekiq::DeadSet.new.find_job(values[0]).retry
    end
  end
  exit!
end

Sidekiq.options[:max_retries] = 0
