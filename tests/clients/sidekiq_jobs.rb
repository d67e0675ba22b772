# frozen_string_literal: true

# Sidekiq with plain, scheduled, retried and dead jobs. The worker process loads this file too.

require 'sidekiq'
require 'sidekiq/api'
require 'timeout'

JOBS = 200

ENV['REDIS_URL'] = "redis://127.0.0.1:#{Integer(ARGV.fetch(0))}/0" unless Sidekiq.server?
Redis.silence_deprecations = true
Sidekiq.logger.level = Logger::ERROR
Sidekiq.options[:poll_interval_average] = 0.1

# Counts how often each number has been run.
class CountJob
  include Sidekiq::Worker

  def perform(number)
    Sidekiq.redis { |redis| redis.hincrby('runs', number, 1) }
  end
end

# Fails until it has been tried a number of times.
class FlakyJob
  include Sidekiq::Worker
  sidekiq_options retry: 1, queue: 'flaky'

  def perform(name, tries)
    raise 'not yet' if Sidekiq.redis { |redis| redis.incr(name) } < tries
  end
end

def wait_until
  Timeout.timeout(60) { sleep 0.05 until yield }
end

def expect(actual, expected)
  raise "expected #{expected}, got #{actual}" unless actual == expected
end

unless Sidekiq.server?
  Sidekiq::Client.push_bulk('class' => CountJob, 'args' => (1..JOBS).map { |number| [number] })
  CountJob.perform_in(1, 0)
  FlakyJob.perform_async('recovers', 2)
  FlakyJob.perform_async('dies', 3)
  Sidekiq.redis { |redis| redis.call('DEBUG', 'SPILL') }
  expect(Sidekiq::Stats.new.enqueued, JOBS + 2)

  worker = spawn('sidekiq', '-r', File.expand_path(__FILE__), '-c', '5', '-q', 'default', '-q', 'flaky')
  wait_until { Sidekiq::RetrySet.new.size == 2 && Sidekiq::ProcessSet.new.size == 1 }
  # Left alone, they would wait for 15 seconds or more.
  Sidekiq::RetrySet.new.each(&:add_to_queue)
  wait_until { Sidekiq.redis { |redis| redis.hexists('runs', 0) && redis.get('recovers') == '2' } }
  wait_until { Sidekiq::DeadSet.new.size == 1 }
  Process.kill('TERM', worker)
  expect(Process.wait2(worker).last.success?, true)

  expect(Sidekiq.redis { |redis| redis.hgetall('runs') }, (0..JOBS).to_h { |number| [number.to_s, '1'] })
  expect(Sidekiq::DeadSet.new.map(&:args), [['dies', 3]])
  stats = Sidekiq::Stats.new
  expect([stats.enqueued, stats.scheduled_size, stats.retry_size], [0, 0, 0])
end
