from setphrase.cli.main import run

run()
