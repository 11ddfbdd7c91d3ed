from strudel.cli import main

main()
