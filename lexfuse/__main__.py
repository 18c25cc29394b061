from lexfuse.cli import main

main()
