-- A path is often a receiver's secret. The whole URL stays in the encrypted target.
UPDATE alert_channels SET address = substring(address from '^[^/]*//[^/]*') WHERE kind = 'webhook';
