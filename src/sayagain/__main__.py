from sayagain.cli import main

main()
