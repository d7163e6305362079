<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="StoreTest" tests="2" skipped="0" failures="0" errors="0" timestamp="2027-01-04T18:20:44.784Z" hostname="localhost" time="0.0">
  <properties/>
  <testcase name="writes" classname="StoreTest" time="0.0"/>
  <testcase name="reads" classname="StoreTest" time="0.0"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
